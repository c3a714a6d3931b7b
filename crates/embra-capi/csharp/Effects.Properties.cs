// Parameters and other properties of an instance.
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Sets a scalar parameter.</summary>
        public bool Set(Handle handle, string param, float value) => IsSuccess(embra_set(Id, &handle, 1, (uint)Property.Param, Name(param), &value, 1));

        /// <summary>Sets a vector parameter.</summary>
        public bool Set(Handle handle, string param, Vec3 value) => IsSuccess(embra_set(Id, &handle, 1, (uint)Property.Param, Name(param), &value.X, 3));

        /// <summary>Sets a linear color parameter, or the instance's tint if <paramref name="param"/> is null.</summary>
        public bool Set(Handle handle, string param, float red, float green, float blue, float alpha = 1)
        {
            var color = new Quat { X = red, Y = green, Z = blue, W = alpha };
            return IsSuccess(embra_set(Id, &handle, 1, (uint)(param == null ? Property.Tint : Property.Param), Name(param), &color.X, 4));
        }

        /// <summary>Sets a parameter of each of the first <paramref name="count"/> instances, with <paramref name="width"/> floats for each.</summary>
        public bool Set(Handle[] handles, int count, string param, float[] numbers, int width = 1)
        {
            CheckCount(count, numbers, width);
            fixed (Handle* handlePointer = handles) fixed (float* values = numbers)
                return IsSuccess(embra_set(Id, handlePointer, CheckCount(count, handles), (uint)Property.Param, Name(param), values, (uint)width));
        }

        /// <summary>Sets a property other than a parameter.</summary>
        public bool Set(Handle handle, Property property, PropertyData value) =>
            IsSuccess(embra_set(Id, &handle, 1, (uint)property, null, &value.X, value.Width));

        /// <summary>Interpolates a parameter linearly to <paramref name="value"/> over <paramref name="seconds"/>.</summary>
        public bool Tween(Handle handle, string param, float value, float seconds) =>
            IsSuccess(embra_tween(Id, handle, (uint)Property.Param, Name(param), &value, 1, seconds));

        /// <summary>Interpolates a parameter or another property linearly to <paramref name="target"/> over <paramref name="seconds"/>.</summary>
        public bool Tween(Handle handle, PropertyValue target, float seconds) =>
            IsSuccess(embra_tween(Id, handle, target.Property, target.Name, target.Value, target.Width, seconds));

        /// <summary>Copies a property to <paramref name="numbers"/>, whose length must be its number of components. <paramref name="param"/> is read only for a parameter.</summary>
        public bool TryGet(Handle handle, Property property, string param, float[] numbers)
        {
            fixed (float* first = numbers) return IsSuccess(embra_get(Id, handle, (uint)property, Name(param), first, GetLength(numbers)));
        }
    }
}
