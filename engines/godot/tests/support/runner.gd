extends Node
## Runs the `test_` methods of the suites that the command line names, as `SUITE` or `SUITE:TEST`.
## A test fails if it logs an error or a warning that it does not expect.

## A test that awaits a signal that never comes fails after this many frames.
const MAX_FRAME_COUNT := 20_000

var _error_log := ErrorLog.new()
var _failure_count := 0
var _test_count := 0


func _ready() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	OS.add_logger(_error_log)
	await get_tree().process_frame
	# Tests change the current scene, which must not free the runner.
	get_tree().current_scene = null
	for argument: String in OS.get_cmdline_user_args():
		await _run_suite(
			argument.get_slice(":", 0), argument.get_slice(":", 1) if ":" in argument else ""
		)
	OS.remove_logger(_error_log)
	print("%d tests, %d failed" % [_test_count, _failure_count])
	get_tree().quit(0 if _test_count > 0 and _failure_count == 0 else 1)


func _process(_delta: float) -> void:
	if Engine.get_process_frames() > MAX_FRAME_COUNT:
		print("FAILED: the tests have not finished in %d frames" % MAX_FRAME_COUNT)
		get_tree().quit(1)


func _run_suite(suite_name: String, filter: String) -> void:
	var script: GDScript = load("res://suites/%s.gd" % suite_name)
	if script == null or not script.can_instantiate():
		_failure_count += 1
		return
	for method: Dictionary in script.get_script_method_list():
		var test_name: String = method["name"]
		if test_name.begins_with("test_") and (filter.is_empty() or filter in test_name):
			await _run_test(script, test_name)


func _run_test(script: GDScript, test_name: String) -> void:
	var start_time := Time.get_ticks_msec()
	var test: TestCase = script.new()
	test.error_log = _error_log
	get_tree().root.add_child(test)
	# Leaving the current scene ends every effect of the test.
	get_tree().current_scene = test
	await get_tree().process_frame
	await test.call(test_name)
	var has_assertions_held := test.assertion_count > 0 and test.failure_count == 0
	test.free()
	await get_tree().process_frame
	await get_tree().process_frame
	var has_passed := _error_log.take_messages().is_empty() and has_assertions_held
	_test_count += 1
	_failure_count += 0 if has_passed else 1
	var seconds := (Time.get_ticks_msec() - start_time) / 1000.0
	print("%s %s (%.1f s)" % ["ok    " if has_passed else "FAILED", test_name, seconds])
