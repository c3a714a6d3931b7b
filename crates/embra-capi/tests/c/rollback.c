// Tests snapshots, rollback, records and replays.
#include "support.h"

TEST(restored_snapshot_repeats_the_same_frames) {
  EmbraSnapshot snapshot;
  EmbraHandle handle = play_effect(stream);
  EXPECT_OK(embra_create_snapshot(fx, &snapshot));
  run_frames(4);
  EXPECT_OK(embra_overwrite_snapshot(fx, snapshot));
  run_frames(4);
  uint64_t expected_hash = get_hash();
  EXPECT_OK(embra_kill(fx, handle));
  EXPECT_OK(embra_restore_snapshot(fx, snapshot));
  EXPECT(get_age(handle) == 4 * FRAME);
  run_frames(4);
  EXPECT(get_hash() == expected_hash);
  uint64_t previous_bytes = get_allocated_bytes();
  EXPECT_OK(embra_destroy_snapshot(fx, snapshot));
  EXPECT(get_allocated_bytes() < previous_bytes);
  EXPECT_ERROR(embra_restore_snapshot(fx, snapshot), INVALID, "`snapshot` was destroyed");
}

TEST(keys_survive_a_rollback_and_events_are_marked) {
  load_feature_cues();
  EmbraCast cast = {.caster = add_owner_at(0, 0, 0), .key = 7};
  EmbraSnapshot snapshot;
  EmbraEvent event;
  EXPECT_OK(embra_create_snapshot(fx, &snapshot));
  EmbraHandle kept = start_play((EmbraPlay){.effect = stream, .has_key = true});
  EmbraHandle undone = start_play((EmbraPlay){.effect = stream, .key = 2});
  EXPECT_OK(embra_play_cue(fx, "sound", &cast, NULL));
  run_frames(1);
  EXPECT(count_events(EMBRA_EVENT_KIND_SIGNAL_STARTED, &event) == 1 && !event.is_repeat &&
         !embra_is_resimulating(fx));
  run_frames(1);

  EXPECT_OK(embra_restore_snapshot(fx, snapshot));
  play_effect(puff);
  EXPECT(start_play((EmbraPlay){.effect = stream, .has_key = true}).bits == kept.bits);
  EXPECT_OK(embra_play_cue(fx, "sound", &cast, NULL));
  run_frames(1);
  EXPECT(count_events(EMBRA_EVENT_KIND_SIGNAL_STARTED, &event) == 1 && event.is_repeat &&
         embra_is_resimulating(fx));
  run_frames(64);
  EXPECT(!embra_is_resimulating(fx) && embra_is_alive(fx, kept) &&
         has_ended(undone, EMBRA_END_REASON_MISPREDICTED));
}

TEST(group_and_owner_outside_snapshots_survive_a_restore) {
  EmbraSnapshot snapshot;
  EmbraOwner widget;
  EmbraPose pose = embra_pose_at(1, 0, 0);
  EXPECT_OK(embra_add_group_outside_snapshots(fx, "ui", 1));
  EXPECT_OK(embra_create_snapshot(fx, &snapshot));
  EXPECT_OK(embra_add_owner_outside_snapshots(fx, NULL, 0, &widget));
  EXPECT_OK(embra_teleport_owner(fx, widget, &pose));
  EmbraHandle handle = start_play((EmbraPlay){.effect = marker, .owner = widget, .group = "ui"});
  play_effect(puff);
  run_frames(4);
  EXPECT_OK(embra_restore_snapshot(fx, snapshot));
  EXPECT(embra_has_owner(fx, widget) && get_age(handle) == 4 * FRAME && get_stats().instances == 1);
}

TEST(record_plays_in_another_manager) {
  EmbraManager server = fx;
  EmbraOwner owner = add_owner_at(1, 0, 0);
  EmbraRules rules = get_default_rules();
  rules.mask = 2;
  EXPECT_OK(embra_set_network_id(fx, owner, 42));
  EmbraHandle original = start_play((EmbraPlay){.effect = marker, .owner = owner, .rules = &rules});
  play_effect(stream);
  run_frames(8);
  const EmbraRecord *records = NULL;
  uint32_t count = 0;
  EXPECT_OK(embra_list_records(fx, &records, &count));
  EXPECT(count == 2 && records[0].id != records[1].id);
  uint64_t listed_id = records[0].id;
  EmbraRecord record;
  double time = 0;
  EXPECT_OK(embra_get_record(fx, original, &record));
  EXPECT_OK(embra_get_time(fx, &time));
  EXPECT(record.id == listed_id && time == 8 * FRAME);

  fx = create_manager();
  EmbraHandle replica;
  load_effect("marker.fx.toml");
  EXPECT_OK(embra_set_time(fx, time + 1));
  EXPECT_ERROR(embra_apply_record(fx, record.bytes, record.byte_count, &replica), INVALID, "network id 42");
  EXPECT_OK(embra_set_network_id(fx, add_owner_at(5, 0, 0), 42));
  for (uint32_t size = 0; size < record.byte_count; size++)
    EXPECT_ERROR(embra_apply_record(fx, record.bytes, size, NULL), INVALID, "`bytes` is not a record");
  EXPECT_OK(embra_apply_record(fx, record.bytes, record.byte_count, &replica));
  run_frames(1);
  EXPECT(get_age(replica) == 1 + 9 * FRAME && is_at(get_pose(replica).position, 5, 0, 0) &&
         count_sprites(2) == 1);
  EXPECT_OK(embra_destroy(server));
}

static uint64_t get_first_record_id(uint64_t peer_id) {
  EmbraRecord record;
  EXPECT_OK(embra_destroy(fx));
  fx = create_manager();
  EXPECT_OK(embra_set_peer_id(fx, peer_id));
  EXPECT_OK(embra_get_record(fx, play_effect(load_effect("puff.fx.toml")), &record));
  return record.id;
}

TEST(peer_id_determines_record_ids) {
  uint64_t id = get_first_record_id(1);
  EXPECT(get_first_record_id(2) != id && get_first_record_id(1) == id);
}

TEST(replay_shows_recorded_motion_again) {
  EmbraReplayBuffer buffer;
  EXPECT_OK(embra_create_replay_buffer(2, &buffer));
  EmbraHandle handle = play_effect(marker);
  for (int frame = 1; frame <= 64; frame++) {
    EmbraPose pose = embra_pose_at((float)frame, 0, 0);
    EXPECT_OK(embra_move(fx, &handle, &pose, 1));
    run_frames(1);
    EXPECT_OK(embra_capture_replay(fx, buffer));
  }
  EXPECT_OK(embra_kill(fx, handle));

  EmbraReplay replay;
  double time = 0;
  EXPECT_OK(embra_create_replay(buffer, 0.5F, &replay));
  EXPECT_OK(embra_destroy_replay_buffer(buffer));
  EXPECT_ERROR(embra_capture_replay(fx, buffer), INVALID, "`buffer` was destroyed");
  EXPECT_OK(embra_set_replay_mask(replay, 8));
  EXPECT_OK(embra_set_replay_speed(replay, 0.5F));
  for (int frame = 0; frame < 8; frame++) {
    EXPECT_OK(embra_advance_replay(fx, replay, FRAME));
    run_frames(1);
  }
  EXPECT_OK(embra_get_replay_time(replay, &time));
  EXPECT(time == -28 * FRAME && !embra_is_replay_finished(replay));
  EXPECT(count_sprites(8) == 1 && count_sprites(1) == 0 && is_at(get_first_sprite().position, 36, 0, 0));
  EXPECT_OK(embra_stop_replay(fx, replay));
  EXPECT(embra_is_replay_finished(replay) && get_stats().instances == 0);
  EXPECT_OK(embra_destroy_replay(replay));
  EXPECT_ERROR(embra_advance_replay(fx, replay, FRAME), INVALID, "`replay` was destroyed");
}
