// A program that must run on old loaders refers to newer functions weakly, and calls them only if they are not null.
// This library exports them all, so each such reference that would have been null is made null again.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "recorder.h"

enum { MOST_REFERENCES = 512 };

static pthread_mutex_t mutex = MUTEX_INITIALIZER;

struct references {
  size_t count;
  struct reference {
    const struct hook *hook;
    void **slot;
    bool read_only;
  } items[MOST_REFERENCES];
};

static const Elf64_Phdr *segment_of(const struct dl_phdr_info *module, Elf64_Word type) {
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    if (module->dlpi_phdr[i].p_type == type) return &module->dlpi_phdr[i];
  }
  return NULL;
}

static uintptr_t page_of(uintptr_t address) { return address & -(uintptr_t)getpagesize(); }

/// The dynamic linker protects the whole pages of this segment once it has relocated them.
static bool is_read_only(const struct dl_phdr_info *module, uintptr_t address) {
  const Elf64_Phdr *segment = segment_of(module, PT_GNU_RELRO);
  if (!segment) return false;
  uintptr_t start = module->dlpi_addr + segment->p_vaddr;
  return address >= page_of(start) && address < page_of(start + segment->p_memsz);
}

static uintptr_t dynamic_value(const Elf64_Dyn *entry, Elf64_Sxword tag) {
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/// Most systems have added the module's base to these addresses already.
static const void *dynamic_table(const Elf64_Dyn *entries, Elf64_Sxword tag, uintptr_t base) {
  uintptr_t address = dynamic_value(entries, tag);
  return (const void *)(address && address < base ? base + address : address);
}

static int list_references(struct dl_phdr_info *module, size_t size, void *list) {
  (void)size;
  struct references *found = list;
  const Elf64_Phdr *segment = segment_of(module, PT_DYNAMIC);
  if (!segment) return 0;
  uintptr_t base = module->dlpi_addr;
  const Elf64_Dyn *entries = (const Elf64_Dyn *)(base + segment->p_vaddr);
  const Elf64_Rela *relocations = dynamic_table(entries, DT_RELA, base);
  const Elf64_Sym *symbols = dynamic_table(entries, DT_SYMTAB, base);
  const char *names = dynamic_table(entries, DT_STRTAB, base);
  size_t count = dynamic_value(entries, DT_RELASZ) / sizeof *relocations;
  // Those that name no symbol come first, and are by far the most.
  for (size_t i = dynamic_value(entries, DT_RELACOUNT); i < count && found->count < MOST_REFERENCES; i++) {
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    if (ELF64_ST_BIND(symbol->st_info) != STB_WEAK || symbol->st_shndx != SHN_UNDEF) continue;
    const struct hook *hook = find_hook(names + symbol->st_name);
    void **slot = (void **)(base + relocations[i].r_offset);
    if (!hook || *slot != hook->wrapper) continue;
    found->items[found->count++] = (struct reference){hook, slot, is_read_only(module, (uintptr_t)slot)};
  }
  return 0;
}

static int read_load_count(struct dl_phdr_info *module, size_t size, void *count) {
  (void)size;
  *(uint64_t *)count = module->dlpi_adds;
  return 1;
}

void hide_missing_functions(void) {
  static uint64_t loads_seen;
  uint64_t loads = 0;
  dl_iterate_phdr(read_load_count, &loads);
  if (loads == __atomic_load_n(&loads_seen, __ATOMIC_ACQUIRE)) return;
  // Listed first, because a look-up during the walk could deadlock with another thread's `dlopen`.
  struct references found;
  found.count = 0;
  dl_iterate_phdr(list_references, &found);
  for (struct reference *reference = found.items; reference < found.items + found.count; reference++) {
    if (linked_definition(reference->hook, reference->slot)) continue;
    void *page = (void *)page_of((uintptr_t)reference->slot);
    // Another thread must not protect the page between these steps.
    if (!lock(&mutex)) continue;
    if (!reference->read_only || !mprotect(page, 1, PROT_READ | PROT_WRITE)) *reference->slot = NULL;
    if (reference->read_only) mprotect(page, 1, PROT_READ);
    unlock(&mutex);
  }
  __atomic_store_n(&loads_seen, loads, __ATOMIC_RELEASE);
}
