// Tests the hooks for the host's log and job system, and which threads Embra starts.
#include <pthread.h>
#include <stdatomic.h>

#include "support.h"

#ifdef _WIN32
#include <windows.h>
// This header depends on the previous one.
#include <tlhelp32.h>

static int count_threads(void) {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 entry = {.dwSize = sizeof entry};
  int count = 0;
  for (BOOL has_entry = Thread32First(snapshot, &entry); has_entry;
       has_entry = Thread32Next(snapshot, &entry))
    count += entry.th32OwnerProcessID == GetCurrentProcessId();
  CloseHandle(snapshot);
  return count;
}
#else
#include <dirent.h>

static int count_threads(void) {
  DIR *directory = opendir("/proc/self/task");
  int count = 0;
  EXPECT(directory);
  for (const struct dirent *entry = readdir(directory); entry; entry = readdir(directory))
    count += entry->d_name[0] != '.';
  closedir(directory);
  return count;
}
#endif

static void set_threads(bool threads) {
  EmbraSettings settings;
  EXPECT_OK(embra_get_settings(fx, &settings));
  settings.threads = threads;
  EXPECT_OK(embra_set_settings(fx, &settings));
}

// Waits until the process has `expected_count` threads. A joined thread can still be listed briefly.
static void wait_for_thread_count(int expected_count) {
  for (int attempt = 0; attempt < 100000 && count_threads() != expected_count; attempt++) sched_yield();
  EXPECT(count_threads() == expected_count);
}

typedef struct {
  void (*task)(void *context);
  void *context;
  _Atomic int64_t remaining_count;
} TaskQueue;

static _Thread_local bool is_in_task;

static void *drain_queue(void *argument) {
  TaskQueue *queue = argument;
  is_in_task = true;
  while (queue->remaining_count-- > 0) queue->task(queue->context);
  is_in_task = false;
  return NULL;
}

// Runs the tasks on this thread and on one new thread, and adds their count to `*user`.
static void run_tasks(void *user, void (*task)(void *), void *context, uint32_t task_count) {
  TaskQueue queue = {.task = task, .context = context, .remaining_count = task_count};
  pthread_t thread;
  EXPECT(!is_in_task && pthread_create(&thread, NULL, drain_queue, &queue) == 0);
  drain_queue(&queue);
  EXPECT(pthread_join(thread, NULL) == 0);
  *(uint32_t *)user += task_count;
}

// Simulates one large bucket and several smaller ones. Returns a hash of the particles and the draw data.
static uint64_t simulate_large_scene(void) {
  EmbraEffect cloud = load_effect("cloud.fx.toml");
  EmbraSnapshot snapshot;
  EXPECT_OK(embra_create_snapshot(fx, &snapshot));
  for (uint32_t index = 0; index < 8; index++) {
    // Instances with different masks are in different buckets.
    EmbraRules rules = get_default_rules();
    rules.mask = index < 5 ? 1 : 1U << index;
    start_play((EmbraPlay){.effect = cloud, .rules = &rules, .seed = index, .has_seed = true});
  }
  run_frames(4);
  uint64_t hash = get_hash();
  EmbraFrame frame;
  EXPECT_OK(embra_prepare_view(fx, &WIDE_VIEW, &frame));
  for (const EmbraDraw *draw = frame.draws; draw < frame.draws + frame.draw_count; draw++) {
    const uint8_t *bytes = (const uint8_t *)draw->sprites;
    for (size_t index = 0; index < draw->records * sizeof *draw->sprites; index++)
      hash = hash * 31 + bytes[index];
  }
  EXPECT_OK(embra_restore_snapshot(fx, snapshot));
  return hash;
}

static void load_pack_with_default_settings(void) {
  const FileContents *pack = read_file(pack_path);
  EmbraManager manager;
  EXPECT(pack);
  EXPECT_OK(embra_create(".", &manager));
  EXPECT_OK(embra_load_pack_from_memory(manager, "game", pack->bytes, pack->size));
  EXPECT_OK(embra_update(manager, FRAME, NULL, 0));
  wait_for_thread_count(1);
  EXPECT_OK(embra_destroy(manager));
}

// This is one test, because Embra's own thread pool lives as long as the process.
TEST(threads_start_only_when_allowed_and_change_no_result) {
  uint32_t task_count = 0;
  EmbraJobSystem job_system = {.user = &task_count, .run_tasks = run_tasks};
  EXPECT_ERROR(embra_set_job_system(&job_system), INVALID, "`job_system.thread_count`");
  EXPECT_OK(embra_load_cues(fx, "basic.cues.toml"));
  uint64_t expected_hash = simulate_large_scene();
  load_pack_with_default_settings();
  wait_for_thread_count(1);

  job_system.thread_count = 2;
  EXPECT_OK(embra_set_job_system(&job_system));
  EXPECT(simulate_large_scene() == expected_hash && task_count == 0);
  set_threads(true);
  EXPECT(simulate_large_scene() == expected_hash && task_count > 100);
  // The second thread is the loader's.
  wait_for_thread_count(2);

  uint32_t previous_count = task_count;
  EXPECT_OK(embra_set_job_system(NULL));
  EXPECT(simulate_large_scene() == expected_hash && task_count == previous_count);
  int thread_count = count_threads();
  EXPECT(thread_count > 2);

  // A load that the loader thread has been given survives the end of that thread.
  EmbraHandle handle = start_play((EmbraPlay){.path = "rocket.fx.toml"});
  set_threads(false);
  run_frames(1);
  EXPECT(get_status(handle).particle_count == 1);
  wait_for_thread_count(thread_count - 1);
}

static void count_group_warnings(void *user, EmbraLogLevel level, const char *message) {
  *(int *)user += level == EMBRA_LOG_LEVEL_WARNING && strstr(message, "ltae");
}

TEST(logger_receives_rejected_commands) {
  int warning_count = 0;
  EmbraHandle handle = play_effect(puff);
  EXPECT_OK(embra_set_logger(&(EmbraLogger){.user = &warning_count, .write = count_group_warnings}));
  EXPECT_ERROR(embra_set_group(fx, handle, "ltae"), INVALID, "ltae");
  EXPECT_OK(embra_set_logger(NULL));
  EXPECT_ERROR(embra_set_group(fx, handle, "ltae"), INVALID, "ltae");
  EXPECT(warning_count == 1);
}
