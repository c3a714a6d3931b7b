// Tests loading from files, from packs and through the host.
#include "support.h"

// Replaces the test's manager.
static void replace_manager(EmbraManager manager) {
  EmbraManager previous = fx;
  fx = manager;
  EXPECT_OK(embra_destroy(previous));
  EXPECT_ERROR(embra_destroy(previous), STALE, "manager");
}

TEST(preload_completes_and_reports_failure) {
  EmbraEffect effect;
  EmbraEvent event;
  EXPECT_OK(embra_preload(fx, "rocket.fx.toml", &effect));
  EXPECT(embra_is_loading(fx));
  EXPECT_OK(embra_finish_loading(fx));
  run_frames(1);
  EXPECT(!embra_is_loading(fx) && count_events(EMBRA_EVENT_KIND_LOADED, &event) == 1);
  EXPECT(event.effect.bits == effect.bits);
  EXPECT_OK(embra_preload(fx, "missing.fx.toml", &effect));
  EXPECT_ERROR(embra_finish_loading(fx), FILE, "missing.fx.toml");
}

TEST(reserve_allocates_and_unload_frees) {
  uint64_t initial_bytes = get_stats().bytes;
  EXPECT_OK(embra_reserve(fx, puff, 1000));
  uint64_t reserved_bytes = get_stats().bytes;
  EXPECT(reserved_bytes > initial_bytes + 100000);
  EmbraHandle handle = play_effect(puff);
  EXPECT_OK(embra_unload(fx, puff));
  EXPECT(has_ended(handle, EMBRA_END_REASON_UNLOADED) && get_stats().bytes < reserved_bytes);
}

static int64_t copy_file(const FileContents *file, uint8_t *buffer, uint64_t capacity) {
  // NOLINTNEXTLINE(*DeprecatedOrUnsafeBufferHandling): glibc has no `memcpy_s`.
  if (file->size <= capacity) memcpy(buffer, file->bytes, file->size);
  return file->size;
}

// Serves the asset that `*user` names, for every path.
static int64_t read_named_asset(void *user, const char *path, uint8_t *buffer, uint64_t capacity) {
  (void)path;
  return copy_file(read_asset(*(const char **)user), buffer, capacity);
}

static uint64_t get_name_length(void *user, const char *path) {
  (void)path;
  return strlen(*(const char **)user);
}

TEST(host_files_are_read_and_reloaded) {
  static const char *name;
  name = "puff.fx.toml";
  EmbraManager manager;
  EmbraSettings settings;
  EXPECT_OK(embra_get_settings(fx, &settings));
  EXPECT_OK(embra_create_with_files(
      &(EmbraFiles){.user = &name, .read = read_named_asset, .stamp = get_name_length}, &manager));
  replace_manager(manager);
  settings.reload = true;
  EXPECT_OK(embra_set_settings(fx, &settings));
  play_effect(load_effect("virtual.fx.toml"));
  run_frames(1);
  EXPECT(get_stats().particles == 10);
  name = "marker.fx.toml";
  run_frames(20);
  EXPECT(get_stats().particles == 1);
}

static int64_t read_pack(void *user, const char *path, uint8_t *buffer, uint64_t capacity) {
  (void)user;
  return strcmp(path, "game.embra") == 0 ? copy_file(read_file(pack_path), buffer, capacity) : -1;
}

TEST(pack_is_loaded_from_memory_and_from_file) {
  EmbraManager manager;
  EmbraEffect effect;
  const FileContents *pack = read_file(pack_path);
  EXPECT(pack);
  EXPECT_ERROR(embra_load_pack_from_memory(fx, "game", pack->bytes, pack->size - 1), FILE, "damaged");
  EXPECT_OK(embra_create_with_host_loader(&manager));
  replace_manager(manager);
  EXPECT_OK(embra_load_pack_from_memory(fx, "game", pack->bytes, pack->size));
  EXPECT_OK(embra_preload(fx, ASSET_DIRECTORY "/puff.fx.toml", &effect));
  EmbraHandle handle = play_effect(effect);
  run_frames(1);
  EXPECT(get_stats().particles == 10);
  EXPECT_OK(embra_unload_pack(fx, "game"));
  EXPECT(has_ended(handle, EMBRA_END_REASON_UNLOADED));

  EXPECT_OK(embra_create_with_files(&(EmbraFiles){.read = read_pack}, &manager));
  replace_manager(manager);
  EXPECT_OK(embra_load_pack(fx, "game.embra"));
  play_effect(effect);
  run_frames(1);
  EXPECT(get_stats().particles == 10);
}

// Answers every request of a new pending effect from the assets, of which only `puff.fx.toml` is listed.
static EmbraPendingEffect compile_asset(const char *path, bool lists_directories) {
  EmbraPendingEffect pending;
  EXPECT_OK(embra_create_pending_effect(path, lists_directories, &pending));
  EXPECT_ERROR(embra_provide_effect(fx, puff, pending), INVALID, "unanswered");
  while (!embra_is_compiled(pending)) {
    const EmbraFileRequest *requests = NULL;
    uint32_t count = 0;
    EXPECT_OK(embra_take_file_requests(pending, &requests, &count));
    EXPECT(count > 0);
    for (const EmbraFileRequest *request = requests; request < requests + count; request++) {
      if (request->is_directory) {
        EXPECT_OK(embra_supply_listing(pending, request->path, (const char *[]){"puff.fx.toml"}, 1));
      } else if (request->path[0] == 'P') {
        // The request has the wrong letter case, which some file systems would accept.
        EXPECT_OK(embra_supply_file_error(pending, request->path, lists_directories ? NULL : "HTTP 404"));
      } else {
        const FileContents *file = read_asset(request->path);
        EXPECT_OK(embra_supply_file(pending, request->path, file->bytes, file->size));
      }
    }
  }
  return pending;
}

TEST(pending_effect_is_added_under_a_name) {
  EmbraEffect effect;
  EmbraPendingEffect failed = compile_asset("nested.fx.toml", false);
  EXPECT_ERROR(embra_add_effect(fx, "added", failed, &effect), FILE, "HTTP 404");
  EXPECT_OK(embra_destroy_pending_effect(failed));
  EXPECT_ERROR(embra_destroy_pending_effect(failed), INVALID, "`pending` was destroyed");
  EmbraPendingEffect pending = compile_asset("nested.fx.toml", true);
  EXPECT_OK(embra_add_effect(fx, "added", pending, &effect));
  EXPECT_OK(embra_destroy_pending_effect(pending));
  play_effect(effect);
  start_play((EmbraPlay){.path = "added"});
  run_frames(1);
  EXPECT(get_stats().particles == 20);
}

TEST(host_loader_requests_and_receives_effects) {
  EmbraManager manager;
  EmbraEffect declared;
  EXPECT_ERROR(embra_declare_effect(fx, "asset 7", &declared), INVALID, "host_loader");
  EXPECT_OK(embra_create_with_host_loader(&manager));
  replace_manager(manager);
  EXPECT_OK(embra_declare_effect(fx, "asset 7", &declared));
  EmbraHandle provided = play_effect(declared);
  EmbraHandle failed = start_play((EmbraPlay){.path = "missing.fx.toml"});
  const EmbraRequest *requests = NULL;
  uint32_t count = 0;
  EXPECT_OK(embra_take_requests(fx, &requests, &count));
  EXPECT(count == 2 && requests[0].kind == EMBRA_REQUEST_KIND_LOAD &&
         requests[0].effect.bits == declared.bits);
  EXPECT(strcmp(requests[0].name, "asset 7") == 0 && strcmp(requests[1].name, "missing.fx.toml") == 0);

  EmbraEffect missing = requests[1].effect;
  run_frames(2);
  EmbraPendingEffect pending = compile_asset("puff.fx.toml", false);
  EXPECT_OK(embra_provide_effect(fx, declared, pending));
  EXPECT_OK(embra_destroy_pending_effect(pending));
  EXPECT_OK(embra_provide_error(fx, missing, "HTTP 500"));
  run_frames(1);
  EmbraEvent event;
  EXPECT(get_status(provided).particle_count == 10 && has_ended(failed, EMBRA_END_REASON_FAILED));
  EXPECT(count_events(EMBRA_EVENT_KIND_ENDED, &event) == 1 && strstr(event.text, "HTTP 500"));
  EXPECT(count_events(EMBRA_EVENT_KIND_STARTED_LATE, &event) == 1 && event.caught_up &&
         event.seconds == 2 * FRAME);

  EXPECT_OK(embra_unload(fx, declared));
  EXPECT_OK(embra_take_requests(fx, &requests, &count));
  EXPECT(count == 1 && requests[0].kind == EMBRA_REQUEST_KIND_FORGET &&
         requests[0].effect.bits == declared.bits);
}
