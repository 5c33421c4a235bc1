import numpy as np

from tests.samples import accuracy, batch_of, model_for


def test_a_step_follows_the_gradient_of_the_cross_entropy():
    random = np.random.default_rng(0)
    numbers, colours = random.normal(5, 3, (51, 2)), random.choice(["a", "b"], 51).tolist()
    batch = batch_of(numbers, [colours], random.integers(3, size=51).tolist())
    model = model_for(batch, "mlp", hidden=4, momentum=0.5)
    model.test_then_train(batch[:50])
    net = model.learner.members.others
    layers = [layer.weights[0].copy() for layer in (net.inputs, net.outputs)]
    last_steps = [layer.steps[0].copy() for layer in (net.inputs, net.outputs)]
    scaled = (numbers[50] - numbers[:50].mean(axis=0)) / numbers[:50].std(axis=0)
    inputs = np.r_[1, scaled, np.eye(2)[model.vocabulary.category_code(0, colours[50])]]
    label = model.vocabulary.class_code(batch.labels.cells()[50])

    def loss():
        odds = np.exp(layers[1] @ np.r_[np.tanh(inputs @ layers[0][:, :4]), 1])
        return -np.log(odds[label] / odds.sum())

    gradients = [np.zeros_like(layer) for layer in layers]
    for layer, gradient in zip(layers, gradients, strict=True):
        for cell in np.ndindex(layer.shape):
            before = loss()
            layer[cell] += 1e-7
            gradient[cell] = (loss() - before) / 1e-7
            layer[cell] -= 1e-7
    last_steps[0][inputs == 0] = 0  # an absent category's weights stay as they are

    model.test_then_train(batch[50:])
    for after, before, gradient, step in zip(
        (net.inputs, net.outputs), layers, gradients, last_steps, strict=True
    ):
        np.testing.assert_allclose(after.weights[0], before - 0.01 * gradient + step / 2, atol=1e-7)


def test_it_learns_what_no_line_can():
    numbers = 1000 * np.random.default_rng(0).normal(size=(20_000, 2))
    batch = batch_of(numbers, [], (numbers.prod(axis=1) > 0).tolist())
    assert accuracy(model_for(batch, "mlp"), batch, last=1000) > 0.9
