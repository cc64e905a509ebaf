//! Small dense vectors and square matrices, in loops that the compiler vectorises.

use fearless_simd::{Level, Simd, dispatch};

pub type Row<const C: usize> = [f32; C];

/// Runs `body` with the best instructions of this processor. All that it calls must be
/// `#[inline(always)]` to gain by that.
#[inline(always)]
pub fn vectorize<T>(body: impl FnOnce() -> T) -> T {
    #[inline(always)]
    fn run<T>(_: impl Simd, body: impl FnOnce() -> T) -> T {
        body()
    }
    dispatch!(Level::new(), simd => run(simd, body))
}

#[inline(always)]
pub fn add<const C: usize>(sum: &mut Row<C>, mut term: Row<C>) {
    for channel in 0..C {
        term[channel] += sum[channel];
    }
    *sum = term;
}

/// Adds the elementwise product of `left` and `right` to `sum`.
#[inline(always)]
pub fn add_product<const C: usize>(sum: &mut Row<C>, left: Row<C>, right: &Row<C>) {
    let mut result = *sum;
    for channel in 0..C {
        result[channel] = left[channel].mul_add(right[channel], result[channel]);
    }
    *sum = result;
}

#[inline(always)]
pub fn relu<const C: usize>(mut row: Row<C>) -> Row<C> {
    for value in &mut row {
        *value = if *value > 0.0 { *value } else { 0.0 };
    }
    row
}

/// `row` where `activation` is positive, and 0 elsewhere.
#[inline(always)]
pub fn mask<const C: usize>(mut row: Row<C>, activation: &Row<C>) -> Row<C> {
    for channel in 0..C {
        row[channel] *= f32::from(u8::from(activation[channel] > 0.0));
    }
    row
}

/// `input` times `matrix`. Two partial sums hide the latency of the additions.
#[inline(always)]
pub fn multiply<const C: usize>(input: &Row<C>, matrix: &[Row<C>]) -> Row<C> {
    let (mut even, mut odd) = ([0.0; C], [0.0; C]);
    for (factors, rows) in input.as_chunks::<2>().0.iter().zip(matrix[..C].as_chunks::<2>().0) {
        add_product(&mut even, rows[0], &[factors[0]; C]);
        add_product(&mut odd, rows[1], &[factors[1]; C]);
    }
    add(&mut even, odd);
    even
}

/// Adds the outer product of each of `inputs` with the matching one of `outputs` to `matrix`.
#[inline(always)]
pub fn add_outer_products<const C: usize>(
    matrix: &mut [Row<C>],
    inputs: &[Row<C>],
    outputs: &[Row<C>],
) {
    for (pair, rows) in matrix[..C].as_chunks_mut::<2>().0.iter_mut().enumerate() {
        let [mut even, mut odd] = *rows;
        for (input, output) in inputs.iter().zip(outputs) {
            add_product(&mut even, *output, &[input[2 * pair]; C]);
            add_product(&mut odd, *output, &[input[2 * pair + 1]; C]);
        }
        *rows = [even, odd];
    }
}

#[inline(always)]
pub fn transpose<const C: usize>(matrix: &[Row<C>]) -> [Row<C>; C] {
    std::array::from_fn(|row| std::array::from_fn(|column| matrix[column][row]))
}

#[inline(always)]
pub fn multiply_matrices<const C: usize>(
    mut left: [Row<C>; C],
    right: &[Row<C>; C],
) -> [Row<C>; C] {
    for row in &mut left {
        *row = multiply(row, right);
    }
    left
}
