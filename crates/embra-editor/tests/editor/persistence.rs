//! Protection of unsaved work from closing, crashes, external changes and invalid files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use eframe::egui::{Key, Modifiers};
use tempfile::tempdir;

use crate::harness::EditorHarness;

const EFFECT: &str = "version = 1\n[[emitter]]\nlooping = true\nrate = 40\nsize = 0.2\n";

/// Changes `size` in the UI, and returns the expected text.
fn change_size(editor: &mut EditorHarness) -> String {
    editor.click("Size value");
    editor.submit_text("0.5");
    EFFECT.replace("0.2", "0.5")
}

#[test]
fn close_prompts_for_unsaved_changes() {
    let directory = tempdir().unwrap();
    let (mut editor, file) = EditorHarness::with_file(directory.path(), "a.fx.toml", EFFECT);
    let edited = change_size(&mut editor);
    editor.press_shortcut(Key::Q);
    editor.click("Cancel");
    assert_eq!(editor.text(), edited);
    assert_eq!(fs::read_to_string(&file).unwrap(), EFFECT);
    editor.press_shortcut(Key::W);
    editor.click("Save");
    assert!(editor.window.state().document().is_none());
    assert_eq!(fs::read_to_string(&file).unwrap(), edited);
}

#[test]
fn drafts_are_recovered_after_kill() {
    // The test runs itself as a child process, in which this environment variable is set.
    const DIRECTORY_VARIABLE: &str = "EMBRA_TEST_EDITOR_DIRECTORY";
    if let Some(directory) = std::env::var_os(DIRECTORY_VARIABLE) {
        let (mut editor, _) = EditorHarness::with_file(directory.as_ref(), "a.fx.toml", EFFECT);
        change_size(&mut editor);
        editor.wait_for_poll();
        println!("edited");
        std::io::stdin().read_line(&mut String::new()).unwrap();
        return;
    }
    let directory = tempdir().unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(["drafts_are_recovered", "--nocapture"])
        .env(DIRECTORY_VARIABLE, directory.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert!(
        BufReader::new(child.stdout.take().unwrap())
            .lines()
            .any(|line| line.unwrap().ends_with("edited"))
    );
    assert!(
        EditorHarness::new(directory.path(), &[]).window.state().document().is_none(),
        "the drafts of a running editor must not be recovered"
    );
    child.kill().unwrap();
    child.wait().unwrap();

    let mut editor = EditorHarness::new(directory.path(), &[]);
    assert!(editor.has_label("has been recovered"));
    editor.click("OK");
    editor.press_shortcut(Key::S);
    assert_eq!(
        fs::read_to_string(directory.path().join("a.fx.toml")).unwrap(),
        EFFECT.replace("0.2", "0.5")
    );
    editor.wait_for_poll();
    drop(editor);
    assert!(EditorHarness::new(directory.path(), &[]).window.state().document().is_none());
}

#[test]
fn external_change_reloads_or_reports_conflict() {
    let directory = tempdir().unwrap();
    let (mut editor, file) =
        EditorHarness::with_file(directory.path(), "a.fx.toml", EFFECT.replace("40", "4"));
    fs::write(&file, EFFECT).unwrap();
    editor.wait_for_poll();
    assert_eq!(editor.text(), EFFECT);

    let local_text = change_size(&mut editor);
    let external_text = EFFECT.replace("40", "400");
    fs::write(&file, &external_text).unwrap();
    editor.press_shortcut(Key::S);
    editor.click("Cancel");
    assert_eq!(editor.text(), local_text);
    assert_eq!(fs::read_to_string(&file).unwrap(), external_text);
    editor.click("Load the File");
    assert_eq!(editor.text(), external_text);
    editor.press_shortcut(Key::Z);
    assert_eq!(editor.text(), local_text);
}

#[test]
fn invalid_file_shows_error_and_save_preserves_bytes() {
    let not_utf8 = [EFFECT.as_bytes(), b"# \xbb\xf0\n"].concat();
    let cases = [
        (&b"version = 1\n[[emitter]\n"[..], "Line 2: Unclosed"),
        (b"version = 1\n[[emitter]]\nsiez = 1\n", "you mean size"),
        (&not_utf8, "not UTF-8"),
    ];
    for (bytes, expected_message) in cases {
        let directory = tempdir().unwrap();
        let (mut editor, file) = EditorHarness::with_file(directory.path(), "a.fx.toml", bytes);
        assert!(
            editor.has_label(expected_message),
            "{expected_message}: {:?}",
            editor.preview().error
        );
        editor.press_shortcut(Key::S);
        assert_eq!(fs::read(file).unwrap(), bytes);
    }
}

#[test]
fn save_triggers_hot_reload() {
    let directory = tempdir().unwrap();
    let (mut editor, _) = EditorHarness::with_file(directory.path(), "a.fx.toml", EFFECT);
    let mut manager = embra::Effects::with_source(embra::Directory::new(directory.path()));
    let effect = manager.load("a.fx.toml").unwrap();
    let handle = manager.play(effect).start();
    editor.click("Spawn");
    editor.click("Rate value");
    editor.submit_text("4000");
    editor.press_shortcut(Key::S);
    let is_reloaded = (0..1000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        manager.update(0.1, &[]);
        manager.pool_stats().any(|pool| pool.emitter.live > 100)
    });
    assert!(is_reloaded && manager.is_alive(handle));
}

#[test]
fn version_1_drafts_are_recovered() {
    let directory = tempdir().unwrap();
    let drafts = directory.path().join("storage/drafts");
    let project = directory.path().to_str().unwrap();
    let stored = include_str!("two_drafts.v1.json").replace("/project", project);
    fs::write(directory.path().join("火.fx.toml"), "version = 1\n").unwrap();
    fs::create_dir_all(drafts.join("editor-old")).unwrap();
    fs::write(drafts.join("editor-old/drafts.json"), &stored).unwrap();
    let mut editor = EditorHarness::new(directory.path(), &[]);
    editor.wait_for_poll();
    assert!(editor.text().contains("second"));
    // The editor has moved both drafts, unchanged, into its drafts directory.
    let draft_directories: Vec<_> =
        fs::read_dir(drafts).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(draft_directories.len() == 1 && !draft_directories[0].ends_with("editor-old"));
    assert_eq!(
        fs::read_to_string(draft_directories[0].join("drafts.json")).unwrap(),
        stored.trim_end()
    );
}

#[test]
fn each_file_that_cannot_be_opened_is_reported() {
    let directory = tempdir().unwrap();
    let files = ["first.fx.toml", "second.fx.toml"].map(|name| directory.path().join(name));
    files.iter().for_each(|file| fs::create_dir(file).unwrap());
    let editor = EditorHarness::new(directory.path(), &files);
    assert!(editor.has_label("first.fx.toml") && editor.has_label("second.fx.toml"));
}

#[test]
fn save_as_keeps_the_previewed_skill_and_time() {
    let directory = tempdir().unwrap();
    let text = "version = 1\n[[cue]]\nname = 'boom'\neffect = 'builtin:sparks'\n[[skill]]\nname = 'cast'\nexecute = ['boom']\n";
    let (mut editor, _) = EditorHarness::with_file(directory.path(), "a.cues.toml", text);
    editor.click("boom");
    editor.press_key(Modifiers::NONE, Key::Space);
    let time = editor.preview().time();
    assert!(time > 0.0 && editor.has_label("Add Cue to execute"));
    editor.press_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    editor.submit_text(directory.path().join("b").to_str().unwrap());
    assert!(editor.document().path().ends_with("b.cues.toml"));
    assert!(
        (editor.preview().time() - time).abs() < 1e-4 && editor.has_label("Add Cue to execute")
    );
}

#[test]
fn long_tables_are_written_with_nested_indentation() {
    let mut document =
        embra_editor::model::Document::new_untitled("a.fx.toml".as_ref(), "[[emitter]]\n");
    let node = format!("{{ type = 'math', value = '{}1' }}", "1 + ".repeat(20));
    let draw: toml::Value =
        format!("{{ material = {{ node = {{ a = {node}, b = {node} }} }} }}").parse().unwrap();
    document
        .modify_data(|data| data["emitter"][0].as_table_mut().unwrap().insert("draw".into(), draw));
    let indents: Vec<_> =
        document.text().lines().map(|line| line.len() - line.trim_start().len()).collect();
    assert_eq!(indents, [0, 0, 4, 8, 12, 12, 8, 4, 0], "{}", document.text());
}
