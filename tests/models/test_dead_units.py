import numpy as np
from encoded import corpora, fitting
from made_up import tickets
from textmill.modules.models import Embedding


def test_a_network_whose_units_all_die_starts_again(tmp_path, capfd):
    train, validation = corpora(tmp_path, tickets(600, noise=0.2), tickets(90, seed=1))

    def accuracy(**settings):
        network = Embedding(learning_rate=2, epochs=4, dimension=16, **settings)
        *earlier, last = network.fit(fitting(train, validation))
        assert len(earlier) == 3
        return np.mean(last.held_out.argmax(1) == validation.labels)

    assert accuracy(restarts=0) == 1 / 3
    assert "died" not in capfd.readouterr().err
    assert accuracy() > 0.6
    assert "every hidden unit died" in capfd.readouterr().err
