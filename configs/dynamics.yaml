# Compare the hidden states of a training run between conditions. These are the defaults.
seed: 0
run: null               # a training run; null is the newest one made from this folder
network: null           # the one whose principal components are drawn; null is the first
categories: null        # stimuli such as [6, 8, 10]; null is the common ones, or bins of continuous stimuli
draws: 1                # of the posterior noise, for each trial
sample: true            # draw from the posterior, as in training
