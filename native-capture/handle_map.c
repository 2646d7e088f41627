// An open-addressed hash table from a pointer to a pointer. Its users lock it.
#include "recorder.h"

struct map_entry {
  const void *key;
  void *value;
};

static size_t home_of(const void *key) { return WORD(key) * UINT64_C(0x9E3779B97F4A7C15) >> 32; }

static struct map_entry *slot_for(const struct handle_map *map, const void *key) {
  for (size_t at = home_of(key);; at++) {
    struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
    if (!entry->key || entry->key == key) return entry;
  }
}

static bool grow(struct handle_map *map) {
  size_t capacity = map->capacity ? map->capacity * 2 : 64;
  struct handle_map larger = {calloc(capacity, sizeof(struct map_entry)), capacity, map->count};
  if (!larger.entries) return false;
  for (size_t i = 0; i < map->capacity; i++) {
    if (map->entries[i].key) *slot_for(&larger, map->entries[i].key) = map->entries[i];
  }
  free(map->entries);
  *map = larger;
  return true;
}

void *map_get(const struct handle_map *map, const void *key) { return map->count ? slot_for(map, key)->value : NULL; }

void *map_put(struct handle_map *map, const void *key, void *value) {
  if (!key || (map->count * 2 >= map->capacity && !grow(map))) return value;
  struct map_entry *entry = slot_for(map, key);
  void *old = entry->value;
  if (!entry->key) map->count++;
  *entry = (struct map_entry){key, value};
  return old;
}

void *map_remove(struct handle_map *map, const void *key) {
  struct map_entry *entry = map->count && key ? slot_for(map, key) : NULL;
  if (!entry || !entry->key) return NULL;
  void *value = entry->value;
  size_t mask = map->capacity - 1, gap = entry - map->entries;
  // Entries that had stepped past the gap move back into it, so that searches still reach them.
  for (size_t at = (gap + 1) & mask; map->entries[at].key; at = (at + 1) & mask) {
    if (((at - home_of(map->entries[at].key)) & mask) < ((at - gap) & mask)) continue;
    map->entries[gap] = map->entries[at];
    gap = at;
  }
  map->entries[gap] = (struct map_entry){0};
  map->count--;
  return value;
}
