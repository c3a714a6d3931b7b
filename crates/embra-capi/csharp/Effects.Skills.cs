// Scopes, skills and cues.
using System;
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        // Points `cast` to `parameters`, which are pinned at `first`, unless they are null. Returns `cast`.
        static Cast* SetParams(Cast* cast, PropertyValue* first, PropertyValue[] parameters)
        {
            if (parameters != null) { cast->Params = first; cast->ParamCount = GetLength(parameters); }
            return cast;
        }

        /// <summary>Creates a scope. The instances that are played in the scope end with it.</summary>
        public Scope BeginScope() { Scope scope; ThrowIfFailed(embra_begin_scope(Id, &scope)); return scope; }

        /// <summary>Returns whether <paramref name="scope"/> has not ended.</summary>
        public bool IsOpen(Scope scope) => embra_is_scope_open(Id, scope);

        /// <summary>Returns the live instances of a scope.</summary>
        public Lent<Handle> ListInstances(Scope scope)
        {
            Handle* items;
            uint count;
            ThrowIfFailed(embra_list_scope_instances(Id, scope, &items, &count));
            return new Lent<Handle>(items, count, (array, index) => ((Handle*)array)[index]);
        }

        /// <summary>Begins a skill. Returns the default scope if the cast is rejected.</summary>
        public Scope Cast(string skill, Owner caster, Owner target = default(Owner), Vec3? aim = null) =>
            Cast(skill, new Cast { Caster = caster, Target = target, Aim = aim.GetValueOrDefault(), HasAim = aim.HasValue });

        /// <summary>Begins a skill with all inputs. Returns the default scope if the cast is rejected.</summary>
        public Scope Cast(string skill, Cast cast, PropertyValue[] parameters = null)
        {
            Scope scope = default(Scope);
            fixed (PropertyValue* first = parameters) IsSuccess(embra_cast(Id, Name(skill), SetParams(&cast, first, parameters), &scope));
            return scope;
        }

        /// <summary>Plays a skill's execute cues.</summary>
        public bool Execute(Scope scope) => IsSuccess(embra_execute(Id, scope));

        /// <summary>Changes the target and the aim point of a running skill.</summary>
        public bool Retarget(Scope scope, Owner target, Vec3? aim = null)
        {
            var cast = new Cast { Target = target, Aim = aim.GetValueOrDefault(), HasAim = aim.HasValue };
            return IsSuccess(embra_retarget(Id, scope, &cast));
        }

        /// <summary>Ends a scope, and plays its skill's end cues.</summary>
        public bool End(Scope scope) => IsSuccess(embra_end_scope(Id, scope));

        /// <summary>Ends a scope as interrupted, and plays only its skill's cancel cues.</summary>
        public bool Cancel(Scope scope) => IsSuccess(embra_cancel_scope(Id, scope));

        /// <summary>Plays a phase of a running skill. Each input that <paramref name="cast"/> sets applies to this phase only.</summary>
        public bool Trigger(Scope scope, string phase, Cast cast = default(Cast), PropertyValue[] parameters = null)
        {
            fixed (PropertyValue* first = parameters) return IsSuccess(embra_trigger(Id, scope, Name(phase), SetParams(&cast, first, parameters)));
        }

        /// <summary>Plays a phase once for each of the first <paramref name="count"/> targets, as for an area attack.</summary>
        public bool TriggerOnEach(Scope scope, string phase, Owner[] targets, int count, Cast cast = default(Cast), PropertyValue[] parameters = null)
        {
            fixed (Owner* firstTarget = targets) fixed (PropertyValue* first = parameters)
                return IsSuccess(embra_trigger_on_each(Id, scope, Name(phase), SetParams(&cast, first, parameters), firstTarget, CheckCount(count, targets)));
        }

        /// <summary>Plays a phase once for each link of a chain from the caster through the first <paramref name="count"/> targets.</summary>
        public bool TriggerChain(Scope scope, string phase, Owner[] targets, int count, Cast cast = default(Cast), PropertyValue[] parameters = null)
        {
            fixed (Owner* firstTarget = targets) fixed (PropertyValue* first = parameters)
                return IsSuccess(embra_trigger_chain(Id, scope, Name(phase), SetParams(&cast, first, parameters), firstTarget, CheckCount(count, targets)));
        }

        /// <summary>Gets the inputs of a running skill, without the parameters. Returns false if the scope has ended.</summary>
        public bool TryGetCast(Scope scope, out Cast cast)
        {
            cast = default(Cast);
            fixed (Cast* result = &cast) return IsSuccess(embra_get_scope_cast(Id, scope, result));
        }

        /// <summary>Replaces the inputs of a running skill, except its caster, key and parameters.</summary>
        public bool SetCast(Scope scope, Cast cast) => IsSuccess(embra_set_scope_cast(Id, scope, &cast));

        /// <summary>Sets a parameter on each current and later cue of a running skill whose effect has that parameter.</summary>
        public bool Set(Scope scope, string param, PropertyData value)
        {
            PropertyValue entry = CreateParam(param, value);
            return IsSuccess(embra_set_scope_param(Id, scope, &entry));
        }

        /// <summary>Pauses or resumes the current and later instances of a scope.</summary>
        public bool Pause(Scope scope, bool isPaused = true) => IsSuccess(embra_pause_scope(Id, scope, isPaused));

        /// <summary>Multiplies the time of the current and later instances of a scope.</summary>
        public bool SetTimeScale(Scope scope, float scale) => IsSuccess(embra_set_scope_time_scale(Id, scope, scale));

        /// <summary>Plays a cue outside any skill. Returns the default handle if the play is rejected.</summary>
        public Handle PlayCue(string cue, Cast cast, PropertyValue[] parameters = null)
        {
            Handle handle = default(Handle);
            fixed (PropertyValue* first = parameters) IsSuccess(embra_play_cue(Id, Name(cue), SetParams(&cast, first, parameters), &handle));
            return handle;
        }

        /// <summary>Makes a projectile arrive now. Each input that <paramref name="cast"/> sets applies to its impact cues.</summary>
        public bool LandProjectile(Handle handle, Cast cast = default(Cast)) => IsSuccess(embra_land_projectile(Id, handle, &cast));

        /// <summary>Makes the later casts and cues of an owner use override sets, in place of any others.</summary>
        public bool SetOverrideSets(Owner owner, params string[] sets)
        {
            fixed (IntPtr* first = GetNames(sets)) return IsSuccess(embra_set_override_sets(Id, owner, (byte**)first, GetLength(sets)));
        }

        /// <summary>Returns the id of a surface or a label, for <see cref="Embra.Cast"/>.</summary>
        public LabelId GetLabelId(string name) => embra_get_label_id(Name(name));

        /// <summary>Returns the id of a cue or a skill, for comparison with the ids in events.</summary>
        public CueId GetCueId(string name) => embra_get_cue_id(Name(name));
    }
}
