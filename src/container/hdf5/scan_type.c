// HDF5's description of an element, as one of our types.
#include "container/hdf5/scan.h"

static const DType *float_type(hid_t type, StoredType *stored) {
    static const struct {
        DTypeId id;
        size_t size, exponent_bits;
    } layouts[] = {{DTYPE_FLOAT32, 4, 8},
                   {DTYPE_FLOAT64, 8, 11},
                   {DTYPE_FLOAT16, 2, 5},
                   {DTYPE_BFLOAT16, 2, 8}};
    size_t sign = 0, exponent = 0, exponent_bits = 0, mantissa = 0, mantissa_bits = 0;
    H5Tget_fields(type, &sign, &exponent, &exponent_bits, &mantissa, &mantissa_bits);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (stored->size == layouts[i].size && exponent_bits == layouts[i].exponent_bits &&
            sign == stored->size * 8 - 1 && mantissa == 0 && exponent == mantissa_bits &&
            exponent + exponent_bits == sign &&
            H5Tget_ebias(type) == ((size_t)1 << (exponent_bits - 1)) - 1) {
            return &dtype_table[layouts[i].id];
        }
    }
    stored->is_irregular = true;
    return stored->size == 4 ? DTYPE(FLOAT32) : stored->size == 8 ? DTYPE(FLOAT64) : DTYPE(UNKNOWN);
}

static void describe_number(hid_t type, StoredType *stored) {
    H5T_order_t order = H5Tget_order(type);
    stored->swap_width = order == H5T_ORDER_BE && stored->size > 1 ? stored->size : 0;
    if (stored->kind == H5T_FLOAT) {
        stored->is_irregular = order == H5T_ORDER_VAX;
        stored->dtype = float_type(type, stored);
    } else {
        bool is_signed = stored->kind == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_2;
        stored->dtype = dtype_sized(is_signed ? CLASS_INT : CLASS_UINT, stored->size);
        stored->is_irregular =
            stored->kind == H5T_INTEGER && H5Tget_precision(type) != stored->size * 8;
    }
}

static void describe_enum(hid_t type, StoredType *stored) {
    hid_t base = H5Tget_super(type);
    if (H5Tget_class(base) == H5T_INTEGER) {
        StoredType number = stored_type(base);
        stored->dtype = number.is_irregular ? DTYPE(UNKNOWN) : number.dtype;
        stored->swap_width = number.swap_width;
    }
    H5Tclose(base);
    if (stored->size == 1 && H5Tget_nmembers(type) == 2 &&
        H5Tget_member_index(type, "FALSE") >= 0 && H5Tget_member_index(type, "TRUE") >= 0) {
        stored->dtype = DTYPE(BOOL);
    }
}

// h5py writes a complex number as a record of r and i.
static void describe_record(hid_t type, StoredType *stored) {
    if (H5Tget_nmembers(type) != 2 || H5Tget_member_index(type, "r") != 0 ||
        H5Tget_member_index(type, "i") != 1 || H5Tget_member_class(type, 0) != H5T_FLOAT) {
        return;
    }
    hid_t real = H5Tget_member_type(type, 0);
    hid_t imaginary = H5Tget_member_type(type, 1);
    StoredType part = stored_type(real);
    if (H5Tequal(real, imaginary) > 0 && !part.is_irregular && stored->size == 2 * part.size &&
        H5Tget_member_offset(type, 1) == part.size) {
        stored->dtype = dtype_sized(CLASS_COMPLEX, stored->size);
        stored->swap_width = part.swap_width;
    }
    H5Tclose(real);
    H5Tclose(imaginary);
}

StoredType stored_type(hid_t type) {
    StoredType stored = {H5Tget_class(type), DTYPE(UNKNOWN), H5Tget_size(type)};
    if (stored.kind == H5T_INTEGER || stored.kind == H5T_FLOAT || stored.kind == H5T_BITFIELD) {
        describe_number(type, &stored);
    } else if (stored.kind == H5T_ENUM) {
        describe_enum(type, &stored);
    } else if (stored.kind == H5T_COMPOUND) {
        describe_record(type, &stored);
    } else if (stored.kind == H5T_STRING) {
        stored.dtype = DTYPE(STRING);
    }
    return stored;
}

hid_t readable_type(hid_t type, StoredType stored) {
    if (!stored.is_irregular) {
        return type;
    }
    if (stored.kind == H5T_FLOAT) {
        return stored.size == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
    }
    hid_t whole = H5Tcopy(dtype_class(stored.dtype) == CLASS_INT ? H5T_STD_I64LE : H5T_STD_U64LE);
    H5Tset_size(whole, stored.size);
    return whole;
}
