//! Compiles a cue file to plain data. Each imported cue that the file uses is copied into it, so that the
//! compiled file depends on no other.

use embra_asset::{Diagnostic, Error, is_same_name};
use foldhash::{HashMap, HashSet};

use super::cue_file::{Cue, CueKind, OverrideSet, Skill, Variant};
use super::cue_namespace::{CueLocation, CueNamespace, check_names, with_item_key};
use super::cue_syntax::CueEntry;
use crate::ids::CueId;
use crate::skills::{
    CompiledCue, CompiledCueFile, CompiledOverrideSet, CompiledPhase, CompiledProjectile,
    CompiledReplacement, CompiledSkill, CompiledVariant, CueBase, CueContent, CueTarget,
    MAX_VARIANT_DEPTH, SkillCue, StandardPhase,
};

/// The limit of a file's compiled cues in bytes. Variants and `extends` can multiply the size of a file.
const MAX_COMPILED_BYTES: usize = 32 << 20;

/// The authored cue that a compiled cue comes from.
#[derive(Clone, Copy)]
pub(super) struct CueSource {
    pub(super) location: CueLocation,
    /// The index of the variant that defines the compiled cue in place, if any.
    pub(super) variant_index: Option<usize>,
}

pub(super) struct CueCompiler<'a> {
    namespace: &'a CueNamespace,
    /// An entry is a placeholder until the compilation reaches its index.
    cues: Vec<CompiledCue>,
    sources: Vec<CueSource>,
    indices: HashMap<CueLocation, u32>,
    /// The cues that have an index, and have not been compiled.
    pending: Vec<CueLocation>,
    /// The serialized size of the cues so far.
    byte_count: usize,
    /// The skills of every file.
    skill_ids: HashSet<CueId>,
}

impl<'a> CueCompiler<'a> {
    /// Compiles the first file of `namespace`. Also returns the source of each compiled cue.
    pub(super) fn compile(
        namespace: &'a CueNamespace,
    ) -> Result<(CompiledCueFile, Vec<CueSource>), Error> {
        let file = &namespace.files[0];
        let authored = &file.authored;
        let locate = |diagnostic| file.document.locate(diagnostic);
        check_names("skill", authored.skills.iter().map(|skill| &skill.name)).map_err(locate)?;
        check_names("override_set", authored.override_sets.iter().map(|set| &set.name))
            .map_err(locate)?;
        let mut compiler = Self {
            namespace,
            cues: Vec::new(),
            sources: Vec::new(),
            indices: HashMap::default(),
            pending: Vec::new(),
            byte_count: 0,
            skill_ids: iter_skill_names(namespace).map(CueId::of).collect(),
        };
        for cue_index in 0..authored.cues.len() {
            compiler.reserve_index(CueLocation { file_index: 0, cue_index });
        }
        let mut compiled =
            CompiledCueFile { path: file.path.to_string(), ..CompiledCueFile::default() };
        for (index, skill) in authored.skills.iter().enumerate() {
            let skill = compiler.compile_skill(skill);
            compiled.skills.push(
                skill.map_err(|cause| {
                    locate(cause.with_parent_key(index).with_parent_key("skill"))
                })?,
            );
        }
        for (index, set) in authored.override_sets.iter().enumerate() {
            let set = compiler.compile_override_set(set);
            let set = set.map_err(|cause| {
                locate(cause.with_parent_key(index).with_parent_key("override_set"))
            })?;
            compiled.override_sets.push(set);
        }
        compiler.compile_pending_cues()?;
        compiler.check_references()?;
        for (skill, authored_skill) in compiled.skills.iter_mut().zip(&authored.skills) {
            skill.belongs_to =
                authored_skill.belongs_to.unwrap_or_else(|| infer_holder(skill, &compiler.cues));
        }
        compiled.cues = compiler.cues;
        Ok((compiled, compiler.sources))
    }

    /// Returns the compiled index of the cue at `location`, and queues the cue if it has none yet.
    fn reserve_index(&mut self, location: CueLocation) -> u32 {
        if let Some(&index) = self.indices.get(&location) {
            return index;
        }
        let index =
            self.push_cue(CompiledCue::default(), CueSource { location, variant_index: None });
        self.indices.insert(location, index);
        self.pending.push(location);
        index
    }

    fn push_cue(&mut self, cue: CompiledCue, source: CueSource) -> u32 {
        self.cues.push(cue);
        self.sources.push(source);
        self.cues.len() as u32 - 1
    }

    fn find_index(&mut self, name: &str) -> Result<u32, Diagnostic> {
        Ok(self.reserve_index(self.namespace.find_cue(name)?))
    }

    fn compile_pending_cues(&mut self) -> Result<(), Error> {
        let mut next_index = 0;
        while let Some(&location) = self.pending.get(next_index) {
            next_index += 1;
            let cue = self.namespace.resolve_cue(location)?;
            let source = CueSource { location, variant_index: None };
            let compiled = self
                .compile_cue(&cue, source)
                .map_err(|cause| self.namespace.locate(cause, location))?;
            let is_private = cue.template || location.file_index > 0;
            self.cues[self.indices[&location] as usize] = CompiledCue { is_private, ..compiled };
        }
        Ok(())
    }

    /// Compiles `cue` as a private cue.
    fn compile_cue(&mut self, cue: &Cue, source: CueSource) -> Result<CompiledCue, Diagnostic> {
        validate_cue(cue)?;
        let mut variants = Vec::new();
        let unvaried = cue.clone().variants(Vec::new());
        for (index, variant) in cue.variants.iter().enumerate() {
            let source = CueSource { variant_index: Some(index), ..source };
            let variant = self.compile_variant(&unvaried, variant, source);
            variants.push(
                variant
                    .map_err(|cause| cause.with_parent_key(index).with_parent_key("variants"))?,
            );
        }
        let compiled = CompiledCue {
            name: cue.name.clone(),
            is_private: true,
            content: self.compile_content(cue, source)?,
            rules: cue.resolve_rules(),
            loop_time_limit: (cue.kind == CueKind::Flourish)
                .then_some(CueKind::FLOURISH_LOOP_SECONDS),
            tags: cue.tags.clone(),
            target: cue.target,
            base: cue.resolve_base(),
            socket: cue.socket.clone(),
            end_owner: cue.resolve_end_owner(),
            end_socket: cue.to.clone(),
            group: cue.group.clone(),
            stop_phase: cue.until.clone(),
            delay_seconds: cue.delay,
            chain_delay_seconds: cue.chain_delay,
            warm_up_seconds: cue.warm_up,
            tint: cue.tint,
            takes_cast_tint: cue.cast_tint,
            takes_owner_time: cue.owner_time,
            params: cue.params.0.iter().map(|(name, param)| (name.clone(), param.value)).collect(),
            variants,
        };
        self.byte_count += postcard::serialized_size(&compiled).unwrap_or_default();
        if self.byte_count > MAX_COMPILED_BYTES {
            let max = MAX_COMPILED_BYTES >> 20;
            let message = format!(
                "with their variants and inherited keys, the cues exceed the limit of {max} MiB"
            );
            return Err(Diagnostic::new(message).help("split the file"));
        }
        Ok(compiled)
    }

    fn compile_content(&mut self, cue: &Cue, source: CueSource) -> Result<CueContent, Diagnostic> {
        let Some(projectile) = &cue.projectile else {
            return Ok(match &cue.signal {
                Some(signal) => CueContent::Signal(signal.clone()),
                None if cue.effect.is_empty() => CueContent::Nothing,
                None => CueContent::Effect(cue.effect.clone()),
            });
        };
        let mut compile_list = |key: &str, entries: &[CueEntry]| {
            self.compile_entries(entries)
                .map_err(|cause| cause.with_parent_key(key).with_parent_key("projectile"))
        };
        let mut compiled = CompiledProjectile {
            path: projectile.path,
            speed: projectile.speed,
            flight_seconds: projectile.flight_time,
            arc_height: projectile.arc_height,
            launch: compile_list("launch", &projectile.launch)?,
            flight: compile_list("flight", &projectile.flight)?,
            impact: compile_list("impact", &projectile.impact)?,
        };
        if !cue.effect.is_empty() || cue.signal.is_some() {
            let carried = self.compile_cue(&cue.create_flight_cue(), source)?;
            compiled.flight.insert(
                0,
                SkillCue { cue_index: self.push_cue(carried, source), delay_seconds: 0.0 },
            );
        }
        Ok(CueContent::Projectile(compiled))
    }

    fn compile_variant(
        &mut self,
        cue: &Cue,
        variant: &Variant,
        source: CueSource,
    ) -> Result<CompiledVariant, Diagnostic> {
        let has_changes = !variant.effect.is_empty()
            || variant.signal.is_some()
            || variant.tint.is_some()
            || !variant.params.0.is_empty();
        let cue_index = if !variant.enabled {
            self.push_cue(
                CompiledCue { name: cue.name.clone(), is_private: true, ..CompiledCue::default() },
                source,
            )
        } else if variant.cue.is_empty() {
            let mut changed = Cue::create_variant(cue, variant);
            changed.template = true;
            let compiled = self.compile_cue(&changed, source)?;
            self.push_cue(compiled, source)
        } else if has_changes {
            let diagnostic = Diagnostic::new(
                "a variant with a `cue` cannot have an `effect`, `signal`, `tint` or `params`",
            );
            return Err(diagnostic.help("set those in that cue").with_parent_key("cue"));
        } else {
            self.find_index(&variant.cue).map_err(|cause| cause.with_parent_key("cue"))?
        };
        let Variant { surface, relation, label, weight, .. } = variant;
        Ok(CompiledVariant {
            surface: surface.clone(),
            relation: *relation,
            label: label.clone(),
            weight: *weight,
            cue_index,
        })
    }

    fn compile_entries(&mut self, entries: &[CueEntry]) -> Result<Vec<SkillCue>, Diagnostic> {
        let compile_entry = |(index, CueEntry(entry)): (usize, &CueEntry)| {
            let cue_index = self.find_index(&entry.cue);
            let cue_index =
                cue_index.map_err(|cause| cause.with_parent_key("cue").with_parent_key(index))?;
            Ok(SkillCue { cue_index, delay_seconds: entry.delay })
        };
        entries.iter().enumerate().map(compile_entry).collect()
    }

    fn compile_skill(&mut self, skill: &Skill) -> Result<CompiledSkill, Diagnostic> {
        let mut phases = Vec::new();
        for (name, entries) in
            [("start", &skill.start), ("execute", &skill.execute), ("end", &skill.end)]
        {
            let cues =
                self.compile_entries(entries).map_err(|cause| cause.with_parent_key(name))?;
            phases.push(CompiledPhase { name: name.into(), cues });
        }
        for (name, entries) in &skill.phases.0 {
            let at_phase =
                |cause: Diagnostic| cause.with_parent_key(name.as_str()).with_parent_key("phases");
            if let Some(existing) = phases.iter().find(|phase| is_same_name(&phase.name, name)) {
                let diagnostic =
                    Diagnostic::new(format!("the skill already has the phase `{}`", existing.name));
                let help = "write `start`, `execute` and `end` beside `phases`, and every other phase once";
                return Err(at_phase(diagnostic.help(help).with_key_span()));
            }
            phases.push(CompiledPhase {
                name: name.clone(),
                cues: self.compile_entries(entries).map_err(at_phase)?,
            });
        }
        Ok(CompiledSkill { name: skill.name.clone(), belongs_to: CueTarget::Caster, phases })
    }

    fn compile_override_set(
        &mut self,
        set: &OverrideSet,
    ) -> Result<CompiledOverrideSet, Diagnostic> {
        let mut replacements = Vec::new();
        for (index, entry) in set.replacements.iter().enumerate() {
            let at_key = |cause, key| with_item_key(cause, "replace", index, key);
            self.namespace.find_cue(&entry.cue).map_err(|cause| at_key(cause, "cue"))?;
            if !entry.skill.is_empty() && !self.skill_ids.contains(&CueId::of(&entry.skill)) {
                let skill_names = iter_skill_names(self.namespace);
                return Err(at_key(
                    Diagnostic::unknown("skill", &entry.skill, skill_names),
                    "skill",
                ));
            }
            let cue_index = (!entry.with.is_empty()).then(|| self.find_index(&entry.with));
            let cue_index = cue_index.transpose().map_err(|cause| at_key(cause, "with"))?;
            replacements.push(CompiledReplacement {
                cue: entry.cue.clone(),
                skill: entry.skill.clone(),
                cue_index,
            });
        }
        Ok(CompiledOverrideSet { name: set.name.clone(), replacements })
    }

    /// Fails if variants are nested too deeply or in a cycle, or if a projectile would launch another.
    fn check_references(&self) -> Result<(), Error> {
        let locate = |diagnostic, index: usize| {
            self.namespace.locate(diagnostic, self.sources[index].location)
        };
        // After each round, these hold for the variants up to that depth.
        let mut is_nested = vec![true; self.cues.len()];
        let mut may_be_projectile: Vec<_> =
            self.cues.iter().map(|cue| matches!(cue.content, CueContent::Projectile(_))).collect();
        for _ in 0..=MAX_VARIANT_DEPTH {
            let any_variant = |cue: &CompiledCue, flags: &[bool]| {
                cue.variants.iter().any(|variant| flags[variant.cue_index as usize])
            };
            is_nested = self.cues.iter().map(|cue| any_variant(cue, &is_nested)).collect();
            for (index, cue) in self.cues.iter().enumerate() {
                may_be_projectile[index] |= any_variant(cue, &may_be_projectile);
            }
        }
        if let Some(index) = is_nested.iter().position(|&is_nested| is_nested) {
            let message = format!(
                "these variants form a cycle, or are nested more than {MAX_VARIANT_DEPTH} deep"
            );
            return Err(locate(Diagnostic::new(message).with_parent_key("variants"), index));
        }
        for (index, cue) in self.cues.iter().enumerate() {
            let CueContent::Projectile(projectile) = &cue.content else { continue };
            let mut entries =
                projectile.launch.iter().chain(&projectile.flight).chain(&projectile.impact);
            if let Some(entry) = entries.find(|entry| may_be_projectile[entry.cue_index as usize]) {
                let name = &self.cues[entry.cue_index as usize].name;
                let diagnostic =
                    Diagnostic::new(format!("a projectile cannot play the projectile `{name}`"))
                        .help("trigger a phase of the skill when this projectile arrives");
                return Err(locate(diagnostic.with_parent_key("projectile"), index));
            }
        }
        Ok(())
    }
}

fn iter_skill_names(namespace: &CueNamespace) -> impl Iterator<Item = &str> {
    namespace.files.iter().flat_map(|file| &file.authored.skills).map(|skill| skill.name.as_str())
}

fn validate_cue(cue: &Cue) -> Result<(), Diagnostic> {
    let has_content = !cue.effect.is_empty() || cue.signal.is_some() || cue.projectile.is_some();
    if !has_content && cue.variants.is_empty() && !cue.template {
        let help = "add `effect = \"hit.fx.toml\"`, a `signal`, a `projectile` or `variants`";
        return Err(Diagnostic::new("this cue has no `effect`")
            .help(help)
            .with_parent_key("effect"));
    }
    if !cue.effect.is_empty() && cue.signal.is_some() {
        let diagnostic = Diagnostic::new("a cue cannot have both an `effect` and a `signal`");
        return Err(diagnostic.help("write two cues, and play both").with_parent_key("signal"));
    }
    if !cue.socket.is_empty() && cue.resolve_base() == CueBase::Aim {
        let diagnostic = Diagnostic::new("a cue whose `base` is `aim` cannot have a `socket`");
        return Err(diagnostic
            .help("add `base = \"owner\"`, or remove `socket`")
            .with_parent_key("socket"));
    }
    Ok(())
}

/// Returns the target if `skill` is a buff: the `start` cues that last as long as its scope are all on the target alone.
fn infer_holder(skill: &CompiledSkill, cues: &[CompiledCue]) -> CueTarget {
    let entries = skill.phases[StandardPhase::Start as usize].cues.iter();
    let used_cues = entries.map(|entry| &cues[entry.cue_index as usize]).flat_map(|cue| {
        let variants = cue.variants.iter().map(|variant| &cues[variant.cue_index as usize]);
        variants.chain([cue]).filter(|cue| cue.content != CueContent::Nothing)
    });
    let mut lasting_cues =
        used_cues.filter(|cue| cue.rules.ends_with_scope == Some(true)).peekable();
    let is_on_target = |cue: &CompiledCue| {
        cue.target == CueTarget::Target
            && cue.base == CueBase::Owner
            && cue.end_owner != Some(CueTarget::Caster)
    };
    let is_buff = lasting_cues.peek().is_some() && lasting_cues.all(is_on_target);
    if is_buff { CueTarget::Target } else { CueTarget::Caster }
}
