import pytest

import analysis
from analysis.images.encoders import DEFAULT_NETWORK

pytestmark = pytest.mark.vision


def test_the_default_network_places_the_simulated_shapes(tmp_path):
    run = analysis.Run(analysis.load_study("simulated", dimensions=3), tmp_path)
    scores = run.table("mapping").set_index("encoder").loc[DEFAULT_NETWORK]
    assert scores["r2_held_out"] > 0.9
    assert scores["r2_shuffled"] < 0.05
    assert run.table("distances").query("predictor == 'network'")["tau"].max() > 0.2


def test_a_convolutional_network_from_a_folder(tmp_path):
    import transformers

    transformers.set_seed(0)
    settings = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[16, 32], depths=[1, 1])
    transformers.ResNetModel(settings).save_pretrained(tmp_path / "tiny")
    (tmp_path / "tiny/preprocessor_config.json").write_text('{"size": {"shortest_edge": 64}}')
    study = analysis.load_study("simulated", dimensions=3, encoders=[str(tmp_path / "tiny")])
    run = analysis.Run(study, tmp_path / "out")
    assert run.table("mapping").set_index("encoder")["r2_held_out"]["tiny"] > 0.5
    run.table("placer")
    assert study.items[0] in analysis.place_pictures(run.output, study.images[study.items[0]]).nearest.to_numpy()
