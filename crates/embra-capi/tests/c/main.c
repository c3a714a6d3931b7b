// Runs the tests of the C interface, from the repository's root. Arguments: a pack of `puff.fx.toml`, and
// optionally a part of the name of each test to run.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

enum { MAX_TEST_COUNT = 256 };

EmbraManager fx;
EmbraEffect puff, stream, marker;
const char *pack_path;

static struct {
  const char *name;
  void (*run)(void);
} tests[MAX_TEST_COUNT];
static int test_count;

static _Atomic uint64_t allocation_count;
static _Atomic uint64_t allocated_bytes;

void register_test(const char *name, void (*run)(void)) {
  if (test_count == MAX_TEST_COUNT) abort();
  tests[test_count].name = name;
  tests[test_count++].run = run;
}

uint64_t get_allocation_count(void) { return allocation_count; }

uint64_t get_allocated_bytes(void) { return allocated_bytes; }

static void *allocate(void *user, uint64_t size, uint64_t alignment) {
  if (user != &allocated_bytes) abort();
  allocation_count++;
  allocated_bytes += size;
#ifdef _WIN32
  return _aligned_malloc(size, alignment);
#else
  void *memory = NULL;
  return posix_memalign(&memory, alignment < sizeof memory ? sizeof memory : alignment, size) ? NULL : memory;
#endif
}

static void deallocate(void *user, void *memory, uint64_t size, uint64_t alignment) {
  if (user != &allocated_bytes || (uintptr_t)memory % alignment != 0) abort();
  allocated_bytes -= size;
#ifdef _WIN32
  _aligned_free(memory);
#else
  free(memory);
#endif
}

int main(int count, char **arguments) {
  EXPECT(embra_get_abi_version() == EMBRA_ABI_VERSION);
  EmbraAllocator allocator = {
      .user = (void *)&allocated_bytes, .allocate = allocate, .deallocate = deallocate};
  EXPECT_OK(embra_set_allocator(&allocator));
  EXPECT(count > 1);
  pack_path = arguments[1];
  int run_count = 0;
  for (int index = 0; index < test_count; index++) {
    if (count > 2 && !strstr(tests[index].name, arguments[2])) continue;
    fx = create_manager();
    puff = load_effect("puff.fx.toml");
    stream = load_effect("stream.fx.toml");
    marker = load_effect("marker.fx.toml");
    EXPECT_OK(embra_update(fx, 0, NULL, 0));
    tests[index].run();
    EXPECT_OK(embra_destroy(fx));
    run_count++;
  }
  EXPECT(run_count > 0);
  EXPECT_ERROR(embra_set_allocator(&allocator), INVALID, "must be the first call");
  printf("%d C tests passed\n", run_count);
  return 0;
}
