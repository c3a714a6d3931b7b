class_name ErrorLog
extends Logger
## Collects the errors and warnings that the engine and Embra log.

var _messages: PackedStringArray = []
var _mutex := Mutex.new()


func _log_error(
	_function: String,
	_file: String,
	_line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	_error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	_mutex.lock()
	_messages.append(code + rationale)
	_mutex.unlock()


## Returns the messages since the last call.
func take_messages() -> PackedStringArray:
	_mutex.lock()
	var messages := _messages
	_messages = []
	_mutex.unlock()
	return messages


func has_messages() -> bool:
	_mutex.lock()
	var is_empty := _messages.is_empty()
	_mutex.unlock()
	return not is_empty
