// Tests projectiles and signals.
#include "support.h"

// Runs a frame, and returns its only event of `kind`.
static EmbraEvent run_frame_with_event(EmbraEventKind kind) {
  EmbraEvent event;
  run_frames(1);
  EXPECT(count_events(kind, &event) == 1);
  return event;
}

TEST(projectile_arrives_or_is_landed) {
  load_feature_cues();
  EmbraCast cast = {.caster = add_owner_at(0, 0, 0), .target = add_owner_at(4, 0, 0)};
  EmbraScope scope = start_cast("shoot", cast);
  EmbraEvent event = run_frame_with_event(EMBRA_EVENT_KIND_LAUNCHED);
  EXPECT(event.projectile->scope.bits == scope.bits && event.projectile->caster.bits == cast.caster.bits);
  EXPECT(is_near(event.projectile->remaining_seconds, 0.5F) && !event.signal);
  EXPECT(event.projectile->cue.bits == embra_get_cue_id("missile").bits &&
         event.projectile->skill.bits == embra_get_cue_id("Shoot").bits);
  run_frames(30);
  event = run_frame_with_event(EMBRA_EVENT_KIND_ARRIVED);
  EXPECT(is_at(event.position, 4, 0, 0) && event.projectile->target.bits == cast.target.bits &&
         count_instances(marker) == 1);

  start_cast("shoot", cast);
  EmbraHandle missile = run_frame_with_event(EMBRA_EVENT_KIND_LAUNCHED).handle;
  EXPECT_OK(embra_land_projectile(fx, missile, &(EmbraCast){.mask = 8}));
  event = run_frame_with_event(EMBRA_EVENT_KIND_ARRIVED);
  EXPECT(event.position.x < 1 && count_sprites(8) == 1);
  EXPECT_ERROR(embra_land_projectile(fx, play_effect(puff), NULL), INVALID, "projectile");
}

TEST(cues_follow_the_hosts_projectile) {
  load_feature_cues();
  EmbraOwner bullet = add_owner_at(7, 0, 0);
  start_cast("shoot", (EmbraCast){.caster = add_owner_at(0, 0, 0), .projectile = bullet});
  EXPECT(isinf(run_frame_with_event(EMBRA_EVENT_KIND_LAUNCHED).projectile->remaining_seconds));
  EXPECT_OK(embra_remove_owner(fx, bullet));
  EXPECT(is_at(run_frame_with_event(EMBRA_EVENT_KIND_ARRIVED).position, 7, 0, 0));
}

// Plays `cue` on a caster at (1, 2, 3), and returns its start.
static const EmbraSignalEvent *start_signal(const char *cue, EmbraSignalKind expected_kind) {
  EmbraCast cast = {.caster = add_owner_at(1, 2, 3), .mask = 2};
  EXPECT_OK(embra_play_cue(fx, cue, &cast, NULL));
  const EmbraSignalEvent *signal = run_frame_with_event(EMBRA_EVENT_KIND_SIGNAL_STARTED).signal;
  EXPECT(signal->kind == expected_kind && signal->caster.bits == cast.caster.bits &&
         signal->target.bits == 0);
  EXPECT(is_at(signal->pose.position, 1, 2, 3) && signal->mask == 2 &&
         signal->cue.bits == embra_get_cue_id(cue).bits);
  return signal;
}

TEST(signals_have_typed_payloads) {
  load_feature_cues();
  const EmbraSignalEvent *signal = start_signal("sound", EMBRA_SIGNAL_KIND_SOUND);
  EXPECT(strcmp(signal->sound.name, "whoosh") == 0 && signal->sound.volume == 0.5F &&
         signal->sound.pitch == 2);
  EXPECT(!signal->is_sustained && isinf(signal->duration));
  EmbraCameraShakeSignal shake = start_signal("shake", EMBRA_SIGNAL_KIND_CAMERA_SHAKE)->camera_shake;
  EXPECT(shake.amplitude == 0.25F && shake.frequency == 10 && shake.radius == 30);
  EXPECT(start_signal("flash", EMBRA_SIGNAL_KIND_FLASH)->flash.color[2] == 3);
  EmbraRumbleSignal rumble = start_signal("rumble", EMBRA_SIGNAL_KIND_RUMBLE)->rumble;
  EXPECT(rumble.low == 0.25F && rumble.high == 0.75F);
  EmbraCustomSignal custom = start_signal("decal", EMBRA_SIGNAL_KIND_CUSTOM)->custom;
  EXPECT(strcmp(custom.name, "decal") == 0 && strcmp(custom.text, "scorch") == 0 && custom.value_count == 2);
  EXPECT(strcmp(custom.values[1].name, "offset") == 0 && custom.values[1].width == 3 &&
         custom.values[1].value[2] == 3);
}

TEST(sustained_signal_stops_after_its_duration) {
  load_feature_cues();
  EmbraSignalEvent start = *start_signal("hit-stop", EMBRA_SIGNAL_KIND_HIT_STOP);
  EXPECT(start.hit_stop.time_scale == 0.125F && start.is_sustained && start.duration == 0.25F);
  run_frames(14);
  const EmbraSignalEvent *open_signals = NULL;
  uint32_t open_count = 0;
  EXPECT_OK(embra_open_signals(fx, &open_signals, &open_count));
  EXPECT(open_count == 1 && open_signals[0].id == start.id && open_signals[0].age > 0.2F);
  EXPECT(run_frame_with_event(EMBRA_EVENT_KIND_SIGNAL_STOPPED).signal->id == start.id);
  EXPECT(embra_open_signals(fx, &open_signals, &open_count) == EMBRA_STATUS_OK && open_count == 0);
}
