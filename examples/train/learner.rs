//! One network with its optimizer.

use crate::linear_algebra::vectorize;
use crate::loss::compute_loss;
use crate::network::{Parameters, Pass};
use crate::optimizer::Optimizer;
use crate::walk::Sample;

pub struct Learner<const C: usize> {
    pub parameters: Parameters<C>,
    optimizer: Optimizer<C>,
    pass: Pass<C>,
    /// The sum of each term of the loss since the last report, and the number of samples.
    totals: ([f64; 3], u64),
}

impl<const C: usize> Learner<C> {
    pub fn new(parameters: Parameters<C>) -> Self {
        let architecture = parameters.architecture;
        let (optimizer, pass) = (Optimizer::new(architecture), Pass::new(architecture.depth));
        Self { parameters, optimizer, pass, totals: <_>::default() }
    }

    /// The gradient of the loss, summed over `batch`.
    #[inline(always)]
    fn compute_gradient(&mut self, batch: &[&Sample]) -> Parameters<C> {
        let transposed = self.parameters.transpose_matrices();
        let mut gradient = Parameters::zeroed(self.parameters.architecture.depth);
        for sample in batch {
            self.pass.run_forward(&self.parameters, &sample.graph);
            for (total, loss) in self.totals.0.iter_mut().zip(compute_loss(&mut self.pass, sample))
            {
                *total += f64::from(loss);
            }
            self.pass.run_backward(&transposed, &sample.graph, &mut gradient);
        }
        self.totals.1 += batch.len() as u64;
        gradient
    }

    pub fn train_batch(&mut self, batch: &[&Sample], learning_rate: f32) {
        vectorize(
            #[inline(always)]
            || {
                let mut gradient = self.compute_gradient(batch);
                self.optimizer.apply_step(&mut self.parameters, &mut gradient, learning_rate);
            },
        );
    }

    /// The mean of each term of the loss since the last call.
    pub fn take_mean_losses(&mut self) -> [f64; 3] {
        let (totals, sample_count) = std::mem::take(&mut self.totals);
        totals.map(|total| total / sample_count as f64)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;
    use sos_solver::eval::{Architecture, Model, Output};
    use sos_solver::game::Rules;

    use super::*;

    fn make_samples(rng: &mut ChaCha8Rng) -> Vec<Sample> {
        let (rules, mut samples) = (Rules::default(), Vec::new());
        let backup = crate::BackupOptions { risk_weight: 3.0, sharpening: 1.0 };
        while samples.len() < 40 {
            crate::walk_from_root(rules, None, Model::for_rules(rules), backup, rng, |sample| {
                samples.push(sample)
            });
        }
        samples
    }

    #[test]
    fn gradient_matches_finite_differences() {
        const STEP: f32 = 2e-3;
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let samples = make_samples(&mut rng);
        let batch: Vec<_> = samples.iter().collect();
        let parameters = Parameters::<16>::random(2, &mut rng);
        let gradient = Learner::new(parameters.clone()).compute_gradient(&batch);
        let compute_total_loss = |row: usize, channel: usize, change: f32| {
            let mut learner = Learner::new(parameters.clone());
            learner.parameters.rows[row][channel] += change;
            learner.compute_gradient(&batch);
            learner.totals.0.iter().sum::<f64>()
        };
        // One parameter of each row, the one with the largest gradient.
        let mut checked_count = 0;
        for (row, values) in gradient.rows.iter().enumerate() {
            let (channel, &expected) =
                values.iter().enumerate().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap();
            let difference =
                compute_total_loss(row, channel, STEP) - compute_total_loss(row, channel, -STEP);
            let measured = difference as f32 / (2.0 * STEP);
            assert!(
                (measured - expected).abs() < 0.05 + 0.05 * expected.abs(),
                "row {row}: {measured}, not {expected}"
            );
            checked_count += usize::from(expected.abs() > 1.0);
        }
        assert!(checked_count > 100, "only {checked_count} rows had a gradient");
    }

    #[test]
    fn integer_inference_matches_floating_point() {
        let model = Model::for_rules(Rules::default());
        let depth = model.architectures[1].depth;
        let (parameters, mut pass) =
            (Parameters::<32>::dequantize(depth, &model.parameters[1]), Pass::new(depth));
        for sample in make_samples(&mut ChaCha8Rng::seed_from_u64(2)) {
            let mut output = Output::default();
            model.large.evaluate(Level::new(), &sample.graph, &mut <_>::default(), &mut output);
            pass.run_forward(&parameters, &sample.graph);
            let policy = output.policy.iter().zip(&pass.states);
            let policy =
                policy.map(|(logits, state)| (f32::from(logits[1]) * Output::LOGIT_UNIT, state[1]));
            for (integer, state) in policy.chain([(output.estimate().logit, pass.global[0])]) {
                let expected = state * Architecture::OUTPUT_SCALE;
                assert!(
                    (integer - expected).abs() < 0.5 + 0.05 * expected.abs(),
                    "{integer}, not {expected}"
                );
            }
        }
    }
}
