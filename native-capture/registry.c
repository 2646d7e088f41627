// What the recorder knows of queues and kernels. Entries are never freed, so that a look-up usually needs no lock. A
// driver recycles its handles, and their entries are recycled with them.
#include "recorder.h"

void *registry_search(struct registry *registry, handle key, size_t bytes) {
  if (!key || !spin_lock(&registry->lock)) return NULL;
  handle *entry = map_get(&registry->map, key);
  // An entry that has given up its handle is still in use, for the object that had it before.
  if (!entry || *entry != key) {
    if ((entry = calloc(1, bytes))) *entry = key;
    if (entry && map_put(&registry->map, key, entry) == entry) {
      free(entry);
      entry = NULL;
    }
  }
  __atomic_store_n(recent_entry(registry, key), entry, __ATOMIC_RELEASE);
  spin_unlock(&registry->lock);
  return entry;
}
