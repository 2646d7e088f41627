import { Library } from '../library/store/library.ts'
import { readUnread } from '../record/recording/read-unread.ts'

const [path, id] = process.argv.slice(2)
const library = Library.open(path)
await readUnread(library, Number(id))
library.close()
