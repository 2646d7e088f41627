// Receives NVTX's ranges, marks and names. NVTX is all in headers: each module that uses it loads the library that
// NVTX_INJECTION64_PATH names, and lets it fill the module's tables of functions.
#include <dlfcn.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <wchar.h>

#include "recorder.h"

enum { MOST_NAME_BYTES = 256, MOST_COUNTED_DOMAINS = 64 };

enum text_type { NARROW = 1, WIDE = 2, REGISTERED = 3 };

struct attributes {
  uint16_t version, size;
  uint32_t category, color_type, color, payload_type, reserved;
  uint64_t payload;
  int32_t text_type;
  const void *text;
};

/// What the handle of a domain or of a registered string points at. Equal texts have one, which is never freed.
struct name {
  struct name *next;
  /// Of a domain, from 1.
  uint32_t number;
  char text[];
};

static pthread_mutex_t mutex = MUTEX_INITIALIZER;
static struct handle_map domains, strings;

/// Returns UTF-8, in `room` or where the program has it.
static const char *text_of(enum text_type type, const void *text, char room[MOST_NAME_BYTES]) {
  if (!text || type < NARROW || type > REGISTERED) return "";
  if (type == REGISTERED) return ((const struct name *)text)->text;
  if (type == WIDE) encode_utf8(text, wcsnlen(text, MOST_NAME_BYTES), sizeof(wchar_t), room, MOST_NAME_BYTES);
  else if (strnlen(text, MOST_NAME_BYTES) == MOST_NAME_BYTES) snprintf(room, MOST_NAME_BYTES, "%.255s", (char *)text);
  else return text;
  return room;
}
#define TEXT(type, text) text_of(type, text, (char[MOST_NAME_BYTES]){0})

static struct name *intern(struct handle_map *names, const char *text) {
  uint64_t hash = 1;
  for (const char *at = text; *at; at++) hash = hash * 131 + (uint8_t)*at;
  const void *key = (void *)(hash << 1 | 1);
  if (!lock(&mutex)) return NULL;
  struct name *first = map_get(names, key), *name = first;
  while (name && strcmp(name->text, text) != 0) name = name->next;
  if (!name && (name = malloc(sizeof *name + strlen(text) + 1))) {
    static uint32_t domain_count;
    *name = (struct name){first, names == &domains ? ++domain_count : 0};
    strcpy(name->text, text);
    map_put(names, key, name);
  }
  unlock(&mutex);
  return name;
}

static void write_range(unsigned step, uint64_t key, const struct name *domain, const char *name) {
  // In a pause too, since a range may be open when it ends.
  if (is_paused() && LOAD(noted_state) == STATE_ended) return;
  if (self.polling.event) end_polling();
  const char *domain_name = domain ? domain->text : "";
  uint64_t thread = this_thread();
  uint64_t *head = begin_record(4, (struct part[]){{name, name ? strlen(name) + 1 : 0}, {domain_name, strlen(domain_name) + 1}},
                                name ? 2 : 0);
  if (!head) return;
  head[0] = thread | WORD(step) << 32;
  head[1] = now_ns();
  head[2] = key;
  head[3] = name ? 2 : 0;
  publish_record(RECORD_range, 0);
}

static uint32_t number_of(const struct name *domain) { return domain ? domain->number : 0; }

/// Each domain has its own stack of ranges on each thread. Its depth is only for the program's information.
static int *depth_in(const struct name *domain) {
  static __thread int depths[MOST_COUNTED_DOMAINS];
  return number_of(domain) < MOST_COUNTED_DOMAINS ? &depths[number_of(domain)] : NULL;
}
enum { POPPED_TOO_OFTEN = -1, DEPTH_UNKNOWN = -2 };

static void mark(const struct name *domain, const char *name) { write_range(RANGE_mark, 0, domain, name); }

static int push(const struct name *domain, const char *name) {
  write_range(RANGE_push, number_of(domain), domain, name);
  int *depth = depth_in(domain);
  return depth ? (*depth)++ : DEPTH_UNKNOWN;
}

static int pop_in(const struct name *domain) {
  int *depth = depth_in(domain);
  if (depth && *depth == 0) return POPPED_TOO_OFTEN;
  write_range(RANGE_pop, number_of(domain), NULL, NULL);
  return depth ? --*depth : DEPTH_UNKNOWN;
}
static int pop(void) { return pop_in(NULL); }

static uint64_t start(const struct name *domain, const char *name) {
  static uint64_t count;
  uint64_t id = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
  write_range(RANGE_start, id, domain, name);
  return id;
}

static void end(uint64_t id) { write_range(RANGE_end, id, NULL, NULL); }
static void end_in(const struct name *domain, uint64_t id) { (void)domain, end(id); }

/// Each of these takes its name in four ways.
#define DEFINE_FORMS(result, act)                                                         \
  static result act##_in(const struct name *domain, const struct attributes *given) {    \
    return act(domain, given ? TEXT(given->text_type, given->text) : "");                \
  }                                                                                       \
  static result act##_with(const struct attributes *given) { return act##_in(NULL, given); } \
  static result act##_narrow(const char *name) { return act(NULL, TEXT(NARROW, name)); }  \
  static result act##_wide(const wchar_t *name) { return act(NULL, TEXT(WIDE, name)); }
DEFINE_FORMS(void, mark)
DEFINE_FORMS(int, push)
DEFINE_FORMS(uint64_t, start)

static struct name *domain_narrow(const char *name) { return name && *name ? intern(&domains, TEXT(NARROW, name)) : NULL; }
static struct name *domain_wide(const wchar_t *name) { return domain_narrow(TEXT(WIDE, name)); }

static struct name *register_narrow(void *domain, const char *text) { return (void)domain, intern(&strings, TEXT(NARROW, text)); }
static struct name *register_wide(void *domain, const wchar_t *text) { return register_narrow(domain, TEXT(WIDE, text)); }

static void name_thread_narrow(uint32_t id, const char *name) {
  // NVTX asks for the system's id, but many programs pass what `pthread_self` gives.
  if (id == (uint32_t)pthread_self()) id = syscall(SYS_gettid);
  if (id == syscall(SYS_gettid)) this_thread();
  write_text(RECORD_threadName, id, (const char *[]){TEXT(NARROW, name)}, 1);
}
static void name_thread_wide(uint32_t id, const wchar_t *name) { name_thread_narrow(id, TEXT(WIDE, name)); }

static void label_narrow(handle object, const char *name) {
  write_text(RECORD_label, WORD(object), (const char *[]){"name", TEXT(NARROW, name)}, 2);
}
static void label_wide(handle object, const wchar_t *name) { label_narrow(object, TEXT(WIDE, name)); }

enum { CORE = 1, OPENCL = 3, DOMAINS = 5, TABLE_OF_CALLBACKS = 1 };

/// By NVTX's numbers for its modules and their functions. It makes the rest do nothing.
static void *const receivers[][16] = {
    [CORE] = {[1] = mark_with, mark_narrow, mark_wide, start_with, start_narrow, start_wide, end, push_with,
              push_narrow, push_wide, pop, [14] = name_thread_narrow, name_thread_wide},
    // Queues, then memory objects.
    [OPENCL] = {[5] = label_narrow, label_wide, label_narrow, label_wide},
    [DOMAINS] = {[1] = mark_in, start_in, end_in, push_in, pop_in, [10] = register_narrow, register_wide, domain_narrow,
                 domain_wide},
};

struct callbacks {
  size_t size;
  int (*function_table)(int module, void ****table, unsigned *count);
};
typedef const void *(*table_finder)(uint32_t id);

EXPORT int InitializeInjectionNvtx2(table_finder find_table) {
  // A tool that the program has loaded itself would have been NVTX's next choice.
  int (*own_tool)(table_finder) = dlsym(RTLD_DEFAULT, "InitializeInjectionNvtx2Preinject");
  dlerror();
  if (own_tool) return own_tool(find_table);
  const struct callbacks *callbacks = find_table(TABLE_OF_CALLBACKS);
  if (!callbacks || callbacks->size < sizeof *callbacks) return 0;
  for (unsigned module = 1; module < LENGTH(receivers); module++) {
    void ***table;
    unsigned count;
    if (!callbacks->function_table(module, &table, &count)) continue;
    for (unsigned slot = 1; slot < count && slot < LENGTH(*receivers); slot++) {
      if (receivers[module][slot] && table[slot]) *table[slot] = receivers[module][slot];
    }
  }
  return 1;
}

static void unlock_in_child(void) { mutex = MUTEX_INITIALIZER; }

static __attribute__((constructor)) void prepare(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
