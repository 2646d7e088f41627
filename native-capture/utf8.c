// The C library converts wide characters only to the program's locale, which is seldom set.
#include "recorder.h"

void encode_utf8(const void *characters, size_t count, size_t character_bytes, char *text, size_t size) {
  char *at = text;
  for (size_t i = 0; i < count && at + 4 < text + size; i++) {
    uint32_t point = 0;
    memcpy(&point, (const char *)characters + i * character_bytes, character_bytes);
    if (point > 0x10FFFF) point = 0xFFFD;
    int following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *at++ = following ? 0xFF80 >> following | point >> 6 * following : point;
    while (following--) *at++ = 0x80 | (point >> 6 * following & 0x3F);
  }
  *at = 0;
}
