//! Cue files with imports, signals, projectiles, variants, phases and override sets.

mod commands;
mod sequencer;
mod signals;

use std::path::Path;

use eframe::egui::{Key, Modifiers};
use embra::Event;
use tempfile::tempdir;

use crate::harness::EditorHarness;

const BASE: &str = "version = 1
[[cue]]
name = 'beam'
effect = 'builtin:laser'
socket = 'wand'
to_owner = 'target'
to = 'torso'
";

const CUES: &str = "version = 1
imports = ['base.cues.toml']
[[skill]]
name = 'barrage'
execute = ['missile']
phases = { combo = ['beam', { cue = 'boom', delay = 0.1 }], cancel = ['boom'] }
[[cue]]
name = 'missile'
socket = 'wand'
to = 'face'
projectile = { path = 'homing', flight_time = 0.2, impact = ['boom'] }
[[cue]]
name = 'boom'
signal = { type = 'sound', name = 'boom' }
variants = [{ surface = 'water', signal = 'rumble' }, { relation = 'enemy', enabled = false }]
[[cue]]
name = 'bang'
extends = 'boom'
[[override_set]]
name = 'festive'
replace = [{ cue = 'boom', with = 'bang', skill = 'barrage' }]
";

fn open_cues(directory: &Path) -> EditorHarness {
    std::fs::write(directory.join("base.cues.toml"), BASE).unwrap();
    let (editor, _) = EditorHarness::with_file(directory, "mage.cues.toml", CUES);
    assert_eq!(editor.preview().error, None);
    editor
}

#[test]
fn skill_preview_plays_projectile_beam_and_named_phases() {
    let directory = tempdir().unwrap();
    let mut editor = open_cues(directory.path());
    let mut arrival_heights = Vec::new();
    let mut sound_count = 0;
    let mut has_beam = false;
    while editor.preview().time() < 3.2 {
        editor.window.run_steps(1);
        let manager = &editor.preview().player.manager;
        has_beam |=
            manager.pool_stats().any(|pool| pool.effect.contains("laser") && pool.emitter.live > 0);
        for event in manager.events() {
            match event {
                Event::Arrived(arrival) => arrival_heights.push(arrival.position.y),
                Event::SignalStarted(_) => sound_count += 1,
                Event::Warning(error) | Event::Error(error) => panic!("{error}"),
                _ => {}
            }
        }
    }
    assert_eq!(arrival_heights, [1.65], "the socket `face` is the head");
    assert_eq!(sound_count, 3, "the impact and both named phases play a sound");
    assert!(has_beam);
}

#[test]
fn details_show_and_edit_cue_keys() {
    let directory = tempdir().unwrap();
    let mut editor = open_cues(directory.path());
    for (item, control) in [
        ("barrage", "Add to Phases"),
        ("missile", "Path choice"),
        ("boom", "Surface text"),
        ("festive", "Replace With choice"),
        ("Imports", "Add to Imports"),
    ] {
        editor.click(item);
        assert!(editor.has_label(control), "{item} has no {control}");
    }
    assert_eq!(editor.text(), CUES);

    for (item, button, expected_text) in [
        ("bang", "Add Signal", "signal"),
        ("missile", "Add to Variants", "variants"),
        ("barrage", "Add to Phases", "phase_1"),
    ] {
        let previous_count = editor.text().matches(expected_text).count();
        editor.click(item);
        editor.scroll_to(button);
        editor.click(button);
        assert_eq!(editor.text().matches(expected_text).count(), previous_count + 1, "{button}");
        assert_eq!(editor.preview().error, None, "{}", editor.text());
    }
    editor.click("+ Cue");
    editor.click("Add Projectile");
    editor.click("+ Override Set");
    assert_eq!(editor.text().matches("projectile").count(), 2);
    assert_eq!(editor.preview().error, None, "{}", editor.text());
}

#[test]
fn renaming_updates_every_reference() {
    let directory = tempdir().unwrap();
    let mut editor = open_cues(directory.path());
    for (old_name, new_name) in [("boom", "thud"), ("bang", "pop"), ("barrage", "volley")] {
        editor.click(old_name);
        editor.press_key(Modifiers::NONE, Key::F2);
        editor.submit_text(new_name);
        assert_eq!(editor.preview().error, None, "{}", editor.text());
    }
    assert_eq!(editor.text().matches("boom").count(), 1, "only the sound keeps its name");
}

#[test]
fn change_to_imported_file_recompiles() {
    let directory = tempdir().unwrap();
    let mut editor = open_cues(directory.path());
    std::fs::write(directory.path().join("base.cues.toml"), "version = 1").unwrap();
    editor.wait_for_poll();
    assert!(
        editor.preview().error.as_ref().is_some_and(|error| error.to_string().contains("beam"))
    );
}

#[test]
fn details_show_and_edit_signals_and_forward_axis_of_effect() {
    let directory = tempdir().unwrap();
    let text =
        "version = 1\n[[signal]]\ntype = 'camera_shake'\ntime = 0.2\n[[emitter]]\nrate = 5\n";
    let (mut editor, _) = EditorHarness::with_file(directory.path(), "a.fx.toml", text);
    editor.click("Effect");
    assert!(editor.has_label("Amplitude") && editor.text() == text);
    editor.click("Add to Signals");
    editor.click("Forward Axis choice");
    editor.click("Y");
    assert!(
        editor.text().contains("forward = \"y\"") && editor.text().contains("sound"),
        "{}",
        editor.text()
    );
    assert_eq!(editor.preview().error, None, "{}", editor.text());
}
