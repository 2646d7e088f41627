import { FileDown } from 'lucide-react'
import { useEffect, useState } from 'react'
import { bridge } from '../bridge/desktop.ts'
import { ask } from '../bridge/queries.ts'
import { Empty } from '../controls/Empty.tsx'
import { importFile } from '../library/transfer.ts'
import { openProgramDialog } from '../record/ProgramDialog.tsx'
import { isWorkloadFile, openWorkloadDialog } from '../record/WorkloadDialog.tsx'

/** A workload or program only fills in its dialog, and nothing is recorded until the user says so. */
async function openDropped(paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    // The import explains what cannot be read.
    const found = isWorkloadFile(path) ? { workload: path } : await ask('record.runnable', { path }).catch(() => null)
    if (!found) await importFile(path)
    else if ('workload' in found) openWorkloadDialog({ dropped: found.workload })
    else openProgramDialog({ type: 'capture', ...found, environment: {}, repeat: 1 })
  }
}

export function DropTarget() {
  const [over, setOver] = useState(false)
  useEffect(() => {
    const controller = new AbortController()
    const onFiles = (type: 'dragenter' | 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes('Files')) return
        event.preventDefault()
        handle(event)
      }
      addEventListener(type, listener, { signal: controller.signal })
    }
    // Unless entering is accepted too, a drop is lost when the element under the pointer has just changed.
    onFiles('dragenter', () => setOver(true))
    onFiles('dragover', () => setOver(true))
    onFiles('dragleave', (event) => event.relatedTarget ?? setOver(false))
    onFiles('drop', ({ dataTransfer }) => {
      setOver(false)
      void openDropped([...dataTransfer!.files].map((file) => bridge.pathOf(file)).filter(Boolean))
    })
    return () => controller.abort()
  }, [])
  if (!over) return null
  return (
    <div className="drop-target">
      <Empty icon={FileDown} title="Drop to open">
        A workload, kernel, program or script, or a .qscope, CSV or Chrome trace file
      </Empty>
    </div>
  )
}
