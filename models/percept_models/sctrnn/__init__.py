"""The S-CTRNN with Bayesian inference of Tsfasman et al. (2022)."""
