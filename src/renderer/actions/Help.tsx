import { Dialog } from '../controls/Dialog.tsx'
import { closeDialog } from '../state/dialog.ts'
import { Keys } from './ActionButton.tsx'
import { useActionList } from './registry.ts'
import './actions.css'

const order = ['Timeline', 'File', 'Run', 'Edit', 'View', 'Help'] as const

export function Help() {
  const { actions } = useActionList()
  const menus = Map.groupBy(
    actions.filter((action) => action.keys ?? action.gesture),
    (action) => action.menu,
  )
  return (
    <Dialog title="Keys and gestures" className="help" onClose={closeDialog}>
      <div className="help-columns">
        {order
          .filter((menu) => menus.has(menu))
          .map((menu) => (
            <section key={menu}>
              <h3>{menu}</h3>
              {menus.get(menu)!.map(({ id, name, keys, gesture }) => (
                <div key={id} className="toolbar">
                  <span className="spacer">{name.replace('…', '')}</span>
                  {gesture && <span className="muted">{gesture}</span>}
                  <Keys keys={keys} />
                </div>
              ))}
            </section>
          ))}
      </div>
      {!menus.has('Timeline') && <p className="muted">The timeline’s keys are listed here while a run is open.</p>}
    </Dialog>
  )
}
