import { Dialog } from '../controls/Dialog.tsx'
import { closeDialog } from '../state/dialog.ts'
import { Keys } from './ActionButton.tsx'
import { useActionList } from './registry.ts'
import './actions.css'

export function Help() {
  const { actions } = useActionList()
  const menus = Map.groupBy(
    actions.filter((action) => action.keys ?? action.gesture),
    (action) => action.menu,
  )
  return (
    <Dialog title="Keys and gestures" className="help" onClose={closeDialog}>
      <div className="help-columns">
        {[...menus].map(([menu, entries]) => (
          <section key={menu}>
            <h3>{menu}</h3>
            {entries.map(({ id, name, keys, gesture }) => (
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
