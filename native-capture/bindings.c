// Tells the code of OpenCL's C++ bindings (namespace `cl`) from the program's own, by a module's symbol table.
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "recorder.h"

enum { MOST_FUNCTIONS = 2048 };

struct functions_of_module {
  size_t count;
  struct {
    uintptr_t start, bytes;
  } items[MOST_FUNCTIONS];
};

static pthread_mutex_t mutex = MUTEX_INITIALIZER;
static struct handle_map modules;

static bool fits(const Elf64_Shdr *section, size_t file_bytes) {
  return section->sh_offset <= file_bytes && section->sh_size <= file_bytes - section->sh_offset;
}

static void scan(const char *file, size_t bytes, struct functions_of_module *found) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
  if (header->e_shoff > bytes || header->e_shnum * sizeof(Elf64_Shdr) > bytes - header->e_shoff) return;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
    if ((table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM) || table->sh_link >= header->e_shnum) continue;
    const Elf64_Shdr *names = &sections[table->sh_link];
    if (!fits(table, bytes) || !fits(names, bytes)) continue;
    const Elf64_Sym *symbols = (const Elf64_Sym *)(file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols && found->count < MOST_FUNCTIONS; i++) {
      if (ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC || symbols[i].st_name + UINT64_C(8) > names->sh_size) continue;
      const char *name = file + names->sh_offset + symbols[i].st_name;
      if (memcmp(name, "_ZN2cl", 6) != 0 && memcmp(name, "_ZNK2cl", 7) != 0) continue;
      found->items[found->count].start = symbols[i].st_value;
      found->items[found->count++].bytes = symbols[i].st_size;
    }
  }
}

static struct functions_of_module *read_module(const char *path) {
  struct functions_of_module *found = calloc(1, sizeof *found);
  int file = found ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return found;
  off_t bytes = lseek(file, 0, SEEK_END);
  void *contents = bytes > (off_t)sizeof(Elf64_Ehdr) ? mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  if (contents == MAP_FAILED) return found;
  scan(contents, bytes, found);
  munmap(contents, bytes);
  return found;
}

bool is_in_bindings(const void *module, const char *path, uintptr_t address) {
  if (!lock(&mutex)) return false;
  if (!map_get(&modules, module)) free(map_put(&modules, module, read_module(path)));
  const struct functions_of_module *functions = map_get(&modules, module);
  unlock(&mutex);
  for (size_t i = 0; functions && i < functions->count; i++) {
    if (address - functions->items[i].start < functions->items[i].bytes) return true;
  }
  return false;
}

static void unlock_in_child(void) { mutex = MUTEX_INITIALIZER; }

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
