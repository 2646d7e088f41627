import type { DesktopCall, DesktopInput, DesktopOutputs } from '../../protocol/desktop.ts'
import type { Bridge } from '../../protocol/protocol.ts'

export const bridge = (window as unknown as { queuescope: Bridge }).queuescope

export function desktop<Name extends DesktopCall>(name: Name, input: DesktopInput<Name>) {
  return bridge.desktop(name, input) as Promise<DesktopOutputs[Name]>
}

export const chooseFile = (options: DesktopInput<'chooseFile'>) => desktop('chooseFile', options)
