// Helpers for the generated structs.
using System;
using System.Runtime.InteropServices;

namespace Embra
{
    /// <summary>A call failed. Instance commands return false instead of throwing, unless Embra has panicked.</summary>
    public sealed class EmbraException : Exception
    {
        /// <summary>The status code of the failed call.</summary>
        public readonly Status Status;

        internal EmbraException(Status status) : base(Effects.LastError) { Status = status; }
    }

    /// <summary>A borrowed native array, valid until the manager's next update or next request for the same data.</summary>
    public unsafe struct Lent<T>
    {
        internal delegate T Reader(void* items, int index);

        readonly void* items;
        readonly Reader read;
        int cursor;

        internal Lent(void* items, uint count, Reader read)
        {
            this.items = items;
            this.read = read;
            Count = (int)count;
            cursor = -1;
        }

        /// <summary>The number of elements.</summary>
        public int Count { get; }

        /// <summary>Returns a copy of the element at <paramref name="index"/>.</summary>
        public T this[int index] => (uint)index < (uint)Count ? read(items, index) : throw new IndexOutOfRangeException();

        /// <summary>Returns an enumerator that does not allocate.</summary>
        public Lent<T> GetEnumerator() => this;

        /// <summary>Advances the enumerator, and returns whether an element remains.</summary>
        public bool MoveNext() => ++cursor < Count;

        /// <summary>The enumerator's current element.</summary>
        public T Current => this[cursor];
    }

    public partial struct Vec3
    {
        /// <summary>Creates a vector from its components.</summary>
        public Vec3(float x, float y, float z) { X = x; Y = y; Z = z; }
    }

    public partial struct EmbraPose
    {
        /// <summary>Returns the pose at a position, with the identity rotation and a scale of 1.</summary>
        public static EmbraPose At(float x, float y, float z) =>
            new EmbraPose { Position = new Vec3(x, y, z), Rotation = new Quat { W = 1 }, Scale = new Vec3(1, 1, 1) };
    }

    public partial struct Handle : IEquatable<Handle>
    {
        /// <summary>Returns whether both handles refer to the same instance.</summary>
        public bool Equals(Handle other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is Handle && Equals((Handle)other);

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
    }

    public unsafe partial struct Rules
    {
        /// <summary>The default playback settings.</summary>
        public static Rules Default
        {
            get { EmbraHost.CheckAbiVersion(); Rules rules; Native.embra_default_rules(&rules); return rules; }
        }
    }

    public unsafe partial struct EmbraEvent
    {
        /// <summary>The event's text. This allocates: to identify particle events, use <see cref="Effects.IsNamed"/>.</summary>
        public string Message => Utf8.Read(Text);

        /// <summary>Returns the signal of a signal event. Its strings are valid as long as the array of events.</summary>
        public SignalEvent GetSignal() => Signal != null ? *Signal : throw new InvalidOperationException($"An event of the kind {Kind} has no signal.");

        /// <summary>Returns the cast of a projectile event.</summary>
        public ProjectileEvent GetProjectile() =>
            Projectile != null ? *Projectile : throw new InvalidOperationException($"An event of the kind {Kind} has no projectile.");
    }

    /// <summary>A scalar, a vector or a linear color. A float and a <see cref="Vec3"/> convert implicitly.</summary>
    public struct PropertyData
    {
        internal float X, Y, Z, W;
        internal uint Width;

        /// <summary>Returns a linear color.</summary>
        public static PropertyData FromColor(float red, float green, float blue, float alpha = 1) =>
            new PropertyData { X = red, Y = green, Z = blue, W = alpha, Width = 4 };

        /// <summary>Converts a scalar.</summary>
        public static implicit operator PropertyData(float value) => new PropertyData { X = value, Width = 1 };

        /// <summary>Converts a vector.</summary>
        public static implicit operator PropertyData(Vec3 value) => new PropertyData { X = value.X, Y = value.Y, Z = value.Z, Width = 3 };
    }

    public unsafe partial struct PropertyValue
    {
        /// <summary>Creates a value for a property. For a parameter, use <see cref="Effects.CreateParam"/>.</summary>
        public PropertyValue(Property property, PropertyData value) : this()
        {
            Property = (uint)property;
            Width = value.Width;
            fixed (float* components = Value) *(Quat*)components = *(Quat*)&value;
        }

        /// <summary>Returns the parameter's name as a new string, or null for another property.</summary>
        public string GetName() => Name == null ? null : Utf8.Read(Name);
    }

    /// <summary>The rays of <see cref="Effects.CastRays"/>, which are valid until its callback returns.</summary>
    public unsafe struct RayBatch
    {
        readonly EmbraRay* rays;

        internal RayBatch(EmbraRay* rays, uint count)
        {
            this.rays = rays;
            Count = (int)count;
        }

        /// <summary>The number of rays.</summary>
        public int Count { get; }

        /// <summary>Returns a copy of the ray at <paramref name="index"/>.</summary>
        public EmbraRay this[int index] => *GetRay(index);

        /// <summary>Sets the first surface that the ray at <paramref name="index"/> hits.</summary>
        public void SetHit(int index, Vec3 point, Vec3 normal)
        {
            EmbraRay* ray = GetRay(index);
            ray->HasHit = true;
            ray->HitPoint = point;
            ray->HitNormal = normal;
        }

        EmbraRay* GetRay(int index) => (uint)index < (uint)Count ? rays + index : throw new IndexOutOfRangeException();
    }

    public unsafe partial struct Request
    {
        /// <summary>Returns <see cref="Name"/> as a new string.</summary>
        public string GetName() => Utf8.Read(Name);
    }

    public unsafe partial struct FileRequest
    {
        /// <summary>Returns <see cref="Path"/> as a new string.</summary>
        public string GetPath() => Utf8.Read(Path);
    }

    public unsafe partial struct EffectInfo
    {
        /// <summary>Returns <see cref="Name"/> as a new string.</summary>
        public string GetName() => Utf8.Read(Name);
    }

    public unsafe partial struct ParamInfo
    {
        /// <summary>Returns <see cref="Name"/> as a new string.</summary>
        public string GetName() => Utf8.Read(Name);

        /// <summary>Returns <see cref="Help"/> as a new string.</summary>
        public string GetHelp() => Utf8.Read(Help);
    }

    public unsafe partial struct PoolStats
    {
        /// <summary>Returns <see cref="EffectName"/> as a new string.</summary>
        public string GetEffectName() => Utf8.Read(EffectName);

        /// <summary>Returns <see cref="EmitterName"/> as a new string.</summary>
        public string GetEmitterName() => Utf8.Read(EmitterName);
    }

    public unsafe partial struct SoundSignal
    {
        /// <summary>Returns <see cref="Name"/> as a new string.</summary>
        public string GetName() => Utf8.Read(Name);
    }

    public unsafe partial struct CustomSignal
    {
        /// <summary>Returns <see cref="Name"/> as a new string.</summary>
        public string GetName() => Utf8.Read(Name);

        /// <summary>Returns <see cref="Text"/> as a new string.</summary>
        public string GetText() => Utf8.Read(Text);

        /// <summary>Returns the named values, in file order.</summary>
        public Lent<PropertyValue> ListValues() => new Lent<PropertyValue>(Values, ValueCount, (array, index) => ((PropertyValue*)array)[index]);
    }

    public unsafe partial struct Record
    {
        /// <summary>Copies the record's <see cref="ByteCount"/> bytes to <paramref name="destination"/>, from <paramref name="offset"/> on.</summary>
        public void CopyTo(byte[] destination, int offset = 0) => Marshal.Copy((IntPtr)Bytes, destination, offset, (int)ByteCount);
    }

    public unsafe partial struct Cast
    {
        /// <summary>Sets the linear color that multiplies the color of each cue.</summary>
        public void SetTint(float red, float green, float blue, float alpha = 1)
        {
            HasTint = true;
            fixed (float* components = Tint) *(Quat*)components = new Quat { X = red, Y = green, Z = blue, W = alpha };
        }
    }
}
