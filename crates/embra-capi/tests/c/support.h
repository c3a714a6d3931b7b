// Assertions and fixtures of the C tests.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "embra.h"

#define ASSET_DIRECTORY "crates/embra-capi/tests/assets"
// The frame duration in seconds. Its multiples are exact in a float.
#define FRAME (1.0F / 64.0F)
// The bits of 0.5 as a 16-bit float.
#define HALF_FLOAT_0_5 0x3800

#define EXPECT(condition) ((condition) ? (void)0 : fail_test(#condition, __FILE__, __LINE__))
#define EXPECT_OK(call) EXPECT((call) == EMBRA_STATUS_OK)
#define EXPECT_ERROR(call, status, message) \
  EXPECT((call) == EMBRA_STATUS_##status && strstr(embra_last_error(), message))

// Defines a test, and registers it before `main` runs.
#define TEST(name)                                                                               \
  static void name(void);                                                                        \
  __attribute__((constructor)) static void register_##name(void) { register_test(#name, name); } \
  static void name(void)

// Each test gets a new manager with threads and hot reload off, which has loaded these effects.
extern EmbraManager fx;
extern EmbraEffect puff, stream, marker;
// Everything within 1,000 m is visible in this view.
extern const EmbraView WIDE_VIEW;
// The path of a pack of the test assets.
extern const char *pack_path;

_Noreturn void fail_test(const char *expression, const char *file, int line);
void register_test(const char *name, void (*run)(void));
// Returns the number of allocations that the library has made.
uint64_t get_allocation_count(void);
// Returns the number of bytes that the library has allocated and not freed.
uint64_t get_allocated_bytes(void);

typedef struct {
  uint8_t bytes[1 << 22];
  uint32_t size;
} FileContents;

// Returns the contents of the file at `path` until the next call, or null if the file is missing.
const FileContents *read_file(const char *path);
const FileContents *read_asset(const char *name);

EmbraManager create_manager(void);
EmbraEffect load_effect(const char *path);
EmbraOwner add_owner_at(float x, float y, float z);
EmbraHandle start_play(EmbraPlay play);
EmbraHandle play_effect(EmbraEffect effect);
EmbraScope start_cast(const char *skill, EmbraCast cast);
void load_feature_cues(void);
EmbraRules get_default_rules(void);
void run_frames(int frame_count);

bool is_near(float actual, float expected);
bool is_at(EmbraVec3 actual, float x, float y, float z);
EmbraStats get_stats(void);
uint32_t count_instances(EmbraEffect effect);
// Returns the newest instance of `scope`, which must have `expected_count` instances.
EmbraHandle get_last_instance(EmbraScope scope, uint32_t expected_count);
uint64_t get_hash(void);
float get_age(EmbraHandle handle);
EmbraPose get_pose(EmbraHandle handle);
EmbraInstanceStatus get_status(EmbraHandle handle);
bool has_ended(EmbraHandle handle, EmbraEndReason reason);
// Returns the number of particles that a view with `mask` draws.
uint32_t count_sprites(uint32_t mask);
EmbraSprite get_first_sprite(void);
// Returns the number of events of `kind` in the last update, and writes the last of them to `event`.
uint32_t count_events(EmbraEventKind kind, EmbraEvent *event);
