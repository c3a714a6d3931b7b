// Counts allocations through the allocator hook.
#include "support.h"

// Casts a skill with a projectile and signals, and reads everything that a game reads in a frame.
static void run_battle_frame(EmbraCast cast) {
  EmbraScope scope = start_cast("everything", cast);
  const EmbraHandle *handles = NULL;
  uint32_t count = 0;
  EXPECT_OK(embra_trigger_chain(fx, scope, "hit", &cast, &cast.target, 1));
  EXPECT_OK(embra_list_scope_instances(fx, scope, &handles, &count));
  EXPECT_OK(embra_end_scope(fx, scope));
  EXPECT_OK(embra_update_views(fx, 8 * FRAME, &WIDE_VIEW, 1));
  EXPECT(count_events(EMBRA_EVENT_KIND_SIGNAL_STARTED, NULL) == 4 && count_sprites(1) > 0);
}

TEST(steady_frames_allocate_nothing) {
  load_feature_cues();
  EmbraPropertyValue power = {.name = "power", .value = {2}, .width = 1};
  EmbraCast cast = {
      .caster = add_owner_at(0, 0, 0), .target = add_owner_at(4, 0, 0), .params = &power, .param_count = 1};
  uint64_t initial_count = get_allocation_count();
  for (int frame = 0; frame < 1000; frame++) run_battle_frame(cast);
  uint64_t steady_count = get_allocation_count();
  for (int frame = 0; frame < 200; frame++) run_battle_frame(cast);
  EXPECT(steady_count > initial_count && get_allocation_count() == steady_count);
}

// Creates and destroys a manager, and returns the number of allocated bytes in between.
static uint64_t measure_manager_bytes(void) {
  EmbraEffect effect;
  EmbraManager manager = create_manager();
  EXPECT_OK(embra_load(manager, "puff.fx.toml", &effect));
  EXPECT_OK(embra_reserve(manager, effect, 10000));
  uint64_t byte_count = get_allocated_bytes();
  EXPECT_OK(embra_destroy(manager));
  return byte_count;
}

TEST(destroyed_manager_returns_its_memory_to_the_allocator) {
  // The first manager also allocates this thread's scratch memory.
  measure_manager_bytes();
  uint64_t initial_bytes = get_allocated_bytes();
  EXPECT(measure_manager_bytes() > initial_bytes + 1000000 && get_allocated_bytes() == initial_bytes);
}
