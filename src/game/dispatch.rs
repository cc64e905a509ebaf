//! Selects the instruction set at run time, so that one binary runs on every processor.

/// Evaluates `$body` with `$simd` as AVX2 if `$level` has it, and otherwise as the instructions that
/// every processor of the target has. All that it calls must be `#[inline(always)]` to gain by that.
///
/// No vector here is wider than 256 bits, so AVX-512 would add only compile time.
macro_rules! dispatch_simd {
    ($level:expr, $simd:pat => $body:expr) => {
        'done: {
            let level: fearless_simd::Level = $level;
            #[cfg(target_arch = "x86_64")]
            if let Some(avx2) = level.as_avx2() {
                let $simd = avx2;
                break 'done fearless_simd::Simd::vectorize(
                    avx2,
                    #[inline(always)]
                    || $body,
                );
            }
            let $simd = cfg_select! {
                target_arch = "x86_64" => level.as_sse2().expect("x86-64 has SSE2"),
                target_arch = "aarch64" => level.as_neon().expect("64-bit Arm has Neon"),
                _ => fearless_simd::Fallback::new(),
            };
            break 'done $body;
        }
    };
}
pub(crate) use dispatch_simd;

/// Evaluates `$body` with the instructions that count and find bits, which come with AVX2.
macro_rules! dispatch_popcnt {
    ($body:expr) => {
        $crate::game::dispatch_simd!(fearless_simd::Level::new(), _ => $body)
    };
}
pub(crate) use dispatch_popcnt;
