import { Library } from '../library/store/library.ts'
import { readUnread } from '../record/recording/read-unread.ts'
import { derive } from '../library/derive.ts'

const [path, id] = process.argv.slice(2)
const library = Library.open(path)
await readUnread(library, Number(id))
await derive(library, library.run(Number(id)))
library.close()
