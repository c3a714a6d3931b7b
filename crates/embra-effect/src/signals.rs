//! The file syntax of signals.

use embra_asset::signal::{
    CameraShake, Custom, Flash, HitStop, Rumble, Signal, SignalTiming, SignalValues, Sound,
    TimelineSignal,
};
use embra_asset::{Diagnostic, Param};

use crate::settings::{
    Data, FieldType, Key, Schema, Setting, Settings, StructInfo, check_keys, describe_members,
    read_keys, select_member, write_member_keys,
};
use crate::{Params, format_markdown_section};

crate::impl_settings!(CameraShake);
crate::impl_settings!(Custom);
crate::impl_settings!(Flash);
crate::impl_settings!(HitStop);
crate::impl_settings!(Rumble);
crate::impl_settings!(SignalTiming);
crate::impl_settings!(Sound);

/// Evaluates to the payload of `$signal`, which coerces to a trait object.
macro_rules! match_payload {
    ($signal:expr) => {
        match $signal {
            Signal::Sound(payload) => payload,
            Signal::CameraShake(payload) => payload,
            Signal::HitStop(payload) => payload,
            Signal::Flash(payload) => payload,
            Signal::Rumble(payload) => payload,
            Signal::Custom(payload) => payload,
        }
    };
}

fn get_payload(signal: &Signal) -> &dyn Settings {
    match_payload!(signal)
}

fn get_payload_mut(signal: &mut Signal) -> &mut dyn Settings {
    match_payload!(signal)
}

fn list_default_signals() -> [Signal; 6] {
    [
        Signal::Sound(Sound::new()),
        Signal::CameraShake(CameraShake::new()),
        Signal::HitStop(HitStop::new()),
        Signal::Flash(Flash::new()),
        Signal::Rumble(Rumble::new()),
        Signal::Custom(Custom::new()),
    ]
}

/// Returns a section of a reference page for each type of signal.
pub(crate) fn format_signal_sections() -> String {
    let format_section = |signal: Signal| {
        let payload = get_payload(&signal);
        format_markdown_section(payload, &format!("### `{}`", payload.type_name()))
    };
    list_default_signals().map(format_section).concat()
}

/// Reads `data`, which can also have the keys of `timing`. A `signal` that keeps its type also keeps the
/// values that `data` omits, so that a cue can extend the signal of another.
fn read_signal(
    signal: &mut Signal,
    timing: Option<&mut dyn Settings>,
    data: &Data,
) -> Result<(), Diagnostic> {
    let defaults = list_default_signals();
    let type_names = defaults.each_ref().map(|default| get_payload(default).type_name());
    if let Some(index) = select_member("signal", &type_names, true, data)?
        && type_names[index] != get_payload(signal).type_name()
    {
        *signal = defaults[index].clone();
    }
    let Some(table) = data.as_table() else { return Ok(()) };
    match timing {
        Some(timing) => read_keys(&mut [get_payload_mut(signal), timing], table, &["type"]),
        None => read_keys(&mut [get_payload_mut(signal)], table, &["type"]),
    }
}

fn create_schema(timing: Option<&dyn Settings>) -> Schema {
    describe_members(&list_default_signals().each_ref().map(get_payload), timing, true)
}

fn list_signal_types() -> Vec<StructInfo> {
    list_default_signals().map(|signal| StructInfo::from_defaults(get_payload(&signal))).into()
}

impl Setting for Signal {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        read_signal(self, None, data)
    }

    fn write(&self) -> Option<Data> {
        Some(write_member_keys(get_payload(self)).into())
    }

    fn check(&self, _: &Key) -> Result<(), Diagnostic> {
        check_keys(get_payload(self))
    }

    fn schema(&self, _: &Key) -> Schema {
        create_schema(None)
    }

    fn field_type(&self) -> FieldType {
        FieldType::Member(list_signal_types(), Vec::new())
    }

    fn format_type_name(&self) -> String {
        "signal".into()
    }
}

impl Setting for TimelineSignal {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        read_signal(&mut self.signal, Some(&mut self.timing), data)
    }

    fn write(&self) -> Option<Data> {
        let mut table = write_member_keys(get_payload(&self.signal));
        table.extend(crate::settings::write_keys(&self.timing));
        Some(table.into())
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        self.signal.check(key)?;
        check_keys(&self.timing)?;
        if self.timing.looping && self.timing.interval.is_some() {
            let diagnostic = Diagnostic::new("a `looping` signal cannot have an `interval`");
            return Err(diagnostic.help("remove one of them").with_parent_key("interval"));
        }
        Ok(())
    }

    fn schema(&self, _: &Key) -> Schema {
        create_schema(Some(&SignalTiming::new()))
    }

    fn field_type(&self) -> FieldType {
        let timing_fields = StructInfo::from_defaults(&SignalTiming::new()).fields;
        FieldType::Member(list_signal_types(), timing_fields)
    }

    fn format_type_name(&self) -> String {
        "signal".into()
    }
}

fn convert_to_params(values: &SignalValues) -> Params {
    Params(values.0.iter().map(|(name, value)| (name.clone(), Param::from(*value))).collect())
}

impl Setting for SignalValues {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        let mut params = Params::default();
        params.read(data)?;
        self.0 = params.0.into_iter().map(|(name, param)| (name, param.value)).collect();
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        convert_to_params(self).write()
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        convert_to_params(self).check(key)
    }

    fn schema(&self, key: &Key) -> Schema {
        Params::default().schema(key)
    }

    fn field_type(&self) -> FieldType {
        FieldType::Named(FieldType::ConstantAny.into(), 1.into())
    }

    fn format_type_name(&self) -> String {
        "table of constant number, vector or color".into()
    }
}
