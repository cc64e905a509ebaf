#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    sos_solver::fuzzing::table(bytes);
});
