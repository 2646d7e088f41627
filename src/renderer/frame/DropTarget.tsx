import { FileDown } from 'lucide-react'
import { useEffect, useState } from 'react'
import { bridge } from '../bridge/desktop.ts'
import { Empty } from '../controls/Empty.tsx'
import { importFile } from '../library/transfer.ts'
import { isWorkloadFile, openWorkloadDialog } from '../record/WorkloadDialog.tsx'

/** A workload only fills in the dialog, and nothing is recorded until the user says so. */
async function openDropped(paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    if (isWorkloadFile(path)) openWorkloadDialog({ dropped: path })
    else await importFile(path)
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
        A workload or kernel, or a .qscope, CSV or Chrome trace file
      </Empty>
    </div>
  )
}
