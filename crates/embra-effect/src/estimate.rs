//! Estimates the range of a value, for an editor's gizmos and timeline.

use std::cell::RefCell;

use embra_kernel::{Input, Interval, Tracer};

use crate::files::{AssetPath, AssetStore, Files, LoadState, Memory};
use crate::particle::{Clock, Context, EvaluationStage, KeyScope};
use crate::{Effect, Particle, Value, settings};

settings! {
    /// A table with one key, because tracing evaluates only values that belong to a table.
    struct SingleValue as "value" {
        /// The value.
        value: Value = 0.0;
    }
}

impl Value {
    /// Bounds on the value at the start of a cycle, with the default parameters of `effect`.
    /// Returns `None` if the value depends on other variables.
    pub fn estimate_bounds(&self, effect: &Effect) -> Option<Interval> {
        if let Value::Constant(number) = *self {
            return Some(Interval::point(number));
        }
        let t = Tracer::new();
        let table = SingleValue::new().value(self.clone());
        let store = AssetStore::new(Memory::new());
        let load = LoadState::default();
        let used_params = RefCell::new(vec![false; effect.params().len()]);
        let files = Files { store: &store, load: &load, directory: &AssetPath::ROOT };
        let context = Context::new(&t, effect.params(), &used_params, &[], files);
        let zero = t.constant(0.0);
        let clock = Clock { time: zero, progress: zero, elapsed: zero };
        let p = Particle::new(
            &context,
            KeyScope::new(&table, Vec::new(), 0),
            t.uint(Input::Uniform(0)),
            clock,
            EvaluationStage::Clock,
        );
        let program = t.compile(&[], &[p.number(&table.value).into()]);
        let input = |input| match input {
            Input::Row(field) => Interval::point(f32::from_bits(effect.default_row()[field])),
            _ => Interval::ALL,
        };
        program
            .bounds(&mut Vec::new(), input)
            .next()
            .filter(|_| context.diagnostic.take().is_none())
    }
}
