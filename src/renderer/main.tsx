import '@fontsource-variable/inter'
import './styles/tokens.css'
import './styles/controls.css'
import { createRoot } from 'react-dom/client'
import { connectActions } from './actions/menus.ts'
import { desktop } from './bridge/desktop.ts'
import { Window } from './frame/Window.tsx'
import { openTarget } from './library/transfer.ts'
import { useLaunch, useSettings } from './state/layout.ts'
import { followLibrary } from './state/library.ts'
import { notifyOf } from './state/notices.ts'
import { useView } from './state/view.ts'
import { applyPalette } from './styles/theme.ts'

applyPalette()
connectActions()
void followLibrary()

const { settings, target, ...launch } = await desktop('start', null)
useLaunch.setState(launch)
useSettings.setState(settings)
useSettings.subscribe((changed) => void desktop('remember', changed))
useView.subscribe(({ run }, before) => {
  if (run !== before.run) document.title = run ? `${run.name} – Queuescope` : 'Queuescope'
})
if (target !== null) openTarget(target).catch(notifyOf)

createRoot(document.getElementById('root')!).render(<Window />)
