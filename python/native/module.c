/* The module, the numbers that it takes from the library's headers, and its ties to the package. */
#include "python/native/native.h"

static const struct {
    const char *name;
    long value;
} constants[] = {
#define CONSTANT(name)                                                                             \
    { #name, name }
#define ENUMERATOR(name, ...) {#name, name},
    /* clang-format off */
    SW_TYPES(ENUMERATOR) SW_REDUCE_OPS(ENUMERATOR) SW_DISTRIBUTIONS(ENUMERATOR)
    CONSTANT(SW_SKIP_NAN), CONSTANT(SW_CLOSED), CONSTANT(SW_ANY_LENGTH), CONSTANT(SW_OUTSIDE_COUNT),
    CONSTANT(SW_MAX_DIMS), CONSTANT(SW_MAX_VARIABLES), CONSTANT(SW_PRODUCTS),
/* clang-format on */
#undef ENUMERATOR
#undef CONSTANT
};

python_parts python;
PyTypeObject *call_type;

static bool find_part(const char *module_name, const char *name, PyObject **part) {
    PyObject *module = PyImport_ImportModule(module_name);
    *part = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return *part != NULL;
}

/* The package's modules need this one first, so it is told when they are all there. */
static PyObject *py_connect(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
#define FIND_PART(module, name) find_part("spanwide." #module, #name, &python.name) &&
    return PYTHON_PARTS(FIND_PART) true ? Py_NewRef(Py_None) : NULL;
#undef FIND_PART
}

static PyMethodDef module_functions[] = {FUNCTION(connect), {0}};

/* The type is kept for good. */
static PyTypeObject *add_type(PyObject *module, PyType_Spec *spec) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    return type && PyModule_AddType(module, type) == 0 ? type : NULL;
}

static int populate(PyObject *module) {
    PyMethodDef *const tables[] = {accumulator_functions, argument_functions, copy_functions,
                                   device_functions,      dot_functions,      exchange_functions,
                                   histogram_functions,   index_functions,    key_functions,
                                   module_functions,      product_functions,  random_functions,
                                   reduction_functions,   scan_functions,     view_functions};
    call_type = add_type(module, &call_spec);
    if (!call_type || !add_type(module, &array_spec)) {
        return -1;
    }
    int status = PyModule_AddStringConstant(module, "version", sw_version());
    for (size_t i = 0; status == 0 && i < sizeof tables / sizeof(PyMethodDef *); i++) {
        status = PyModule_AddFunctions(module, tables[i]);
    }
    for (size_t i = 0; status == 0 && i < sizeof constants / sizeof *constants; i++) {
        status = PyModule_AddIntConstant(module, constants[i].name, constants[i].value);
    }
    return status;
}

__attribute__((visibility("default"))) PyObject *PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "spanwide._native",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && populate(module) != 0) {
        Py_CLEAR(module);
    }
    return module;
}
