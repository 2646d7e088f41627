import type { Request } from '../../protocol/protocol.ts'
import { Dispatcher } from '../service/dispatcher.ts'
import '../library/store/sqlite.ts'

// A captured program must see the user's environment. The arguments name the variables that were added to it.
for (const name of process.argv.slice(2)) delete process.env[name]

const dispatcher = new Dispatcher((reply) => process.connected && process.send?.(reply, () => {}))

const stop = () => void dispatcher.stop().then(() => process.exit())

process.on('message', (request: Request) => dispatcher.receive(request))
for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, stop)
