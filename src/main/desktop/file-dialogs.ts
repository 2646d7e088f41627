import { statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type BrowserWindow, dialog } from 'electron'
import { z } from 'zod'
import type { DesktopInput } from '../../protocol/desktop.ts'
import { recall, remember } from './memory.ts'

/** By the dialog's title, since programs, traces and reports seldom share a folder. */
const foldersSchema = z.record(z.string(), z.string()).catch({})

function startFolder(title: string): string {
  const folder = recall('folders', foldersSchema)[title]
  try {
    if (folder && statSync(folder).isDirectory()) return folder
  } catch {
    // It is gone, or out of reach.
  }
  return process.cwd()
}

const rememberFolder = (title: string, folder: string) =>
  remember('folders', { ...recall('folders', foldersSchema), [title]: folder })

export async function chooseFile(window: BrowserWindow, { title, filters, folder }: DesktopInput<'chooseFile'>) {
  const { filePaths } = await dialog.showOpenDialog(window, {
    title,
    filters,
    defaultPath: startFolder(title),
    properties: [folder ? 'openDirectory' : 'openFile'],
  })
  const path = filePaths.at(0) ?? null
  if (path) rememberFolder(title, folder ? path : dirname(path))
  return path
}

export async function chooseDestination(
  window: BrowserWindow,
  { title, name, filters }: DesktopInput<'chooseDestination'>,
) {
  const { filePath } = await dialog.showSaveDialog(window, {
    title,
    filters,
    defaultPath: join(startFolder(title), name),
    properties: ['showOverwriteConfirmation', 'createDirectory'],
  })
  if (filePath) rememberFolder(title, dirname(filePath))
  return filePath || null
}
