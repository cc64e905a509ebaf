//! Muon for the matrices, and AdamW for the embeddings, biases and scales.

use sos_solver::eval::Architecture;

use crate::linear_algebra::{Row, multiply_matrices, transpose};
use crate::network::Parameters;

const MOMENTUM: f32 = 0.9;
const SECOND_MOMENT_DECAY: f32 = 0.99;
const WEIGHT_DECAY: f32 = 0.02;
/// The root mean square of a Muon update, at a learning rate of 1.
const MUON_UPDATE_SIZE: f32 = 0.25;

pub struct Optimizer<const C: usize> {
    first_moments: Vec<Row<C>>,
    second_moments: Vec<Row<C>>,
    step_count: i32,
}

impl<const C: usize> Optimizer<C> {
    pub fn new(architecture: Architecture) -> Self {
        let zeroed = vec![[0.0; C]; architecture.row_count()];
        Self { first_moments: zeroed.clone(), second_moments: zeroed, step_count: 0 }
    }

    /// Updates `parameters`. It overwrites `gradient`.
    #[inline(always)]
    pub fn apply_step(
        &mut self,
        parameters: &mut Parameters<C>,
        gradient: &mut Parameters<C>,
        learning_rate: f32,
    ) {
        self.step_count += 1;
        let correction = 1.0 / (1.0 - SECOND_MOMENT_DECAY.powi(self.step_count));
        let moments = self
            .first_moments
            .as_flattened_mut()
            .iter_mut()
            .zip(self.second_moments.as_flattened_mut());
        for ((first, second), update) in moments.zip(gradient.rows.as_flattened_mut()) {
            // The constants keep the moments of unused rows away from slow subnormal numbers.
            *first += (1.0 - MOMENTUM) * (*update + 1e-20 - *first);
            *second += (1.0 - SECOND_MOMENT_DECAY) * (*update * *update + 1e-6 - *second);
            *update = *first / (*second * correction).sqrt();
        }
        for rows in parameters.list_matrices() {
            let update = orthogonalize(&self.first_moments[rows.clone()]);
            for (value, update) in
                gradient.rows[rows].as_flattened_mut().iter_mut().zip(update.as_flattened())
            {
                *value = update * MUON_UPDATE_SIZE * (C as f32).sqrt();
            }
        }
        for (value, update) in
            parameters.rows.as_flattened_mut().iter_mut().zip(gradient.rows.as_flattened())
        {
            *value -= learning_rate * (update + WEIGHT_DECAY * *value);
        }
        let architecture = parameters.architecture;
        for rows in (0..architecture.depth).map(|index| architecture.get_layer_rows(index)) {
            for value in
                parameters.rows[rows.self_scale..rows.relation_scales.end].as_flattened_mut()
            {
                *value = value.clamp(-Architecture::MAX_SCALE, Architecture::MAX_SCALE);
            }
        }
    }
}

/// `matrix` with all its singular values near 1, by Muon's quintic Newton-Schulz iteration.
#[inline(always)]
fn orthogonalize<const C: usize>(matrix: &[Row<C>]) -> [Row<C>; C] {
    const COEFFICIENTS: [f32; 3] = [3.4445, -4.7750, 2.0315];
    let norm = matrix.as_flattened().iter().map(|value| value * value).sum::<f32>().sqrt() + 1e-6;
    let mut result: [Row<C>; C] = std::array::from_fn(|row| matrix[row].map(|value| value / norm));
    for _ in 0..4 {
        let gram = multiply_matrices(result, &transpose(&result));
        let mut polynomial = multiply_matrices(gram, &gram);
        for (index, (row, gram_row)) in polynomial.iter_mut().zip(&gram).enumerate() {
            for (value, gram_value) in row.iter_mut().zip(gram_row) {
                *value = COEFFICIENTS[1] * gram_value + COEFFICIENTS[2] * *value;
            }
            row[index] += COEFFICIENTS[0];
        }
        result = multiply_matrices(polynomial, &result);
    }
    result
}
