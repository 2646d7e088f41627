import { contextBridge, ipcRenderer, webUtils } from 'electron'
import { type Bridge, channels } from '../protocol/protocol.ts'

const bridge: Bridge = {
  send: (request) => ipcRenderer.send(channels.request, request),
  onReply: (listener) => void ipcRenderer.on(channels.reply, (_, reply) => listener(reply)),
  desktop: (name, input) => ipcRenderer.invoke(channels.desktop, name, input),
  onAction: (listener) => void ipcRenderer.on(channels.action, (_, id) => listener(id)),
  pathOf: (file) => webUtils.getPathForFile(file),
}

contextBridge.exposeInMainWorld('queuescope', bridge)
