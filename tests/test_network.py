import numpy as np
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


def test_a_network_that_masks_at_random_sees_the_whole_picture_each_time(tmp_path):
    import transformers

    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    transformers.ViTMAEModel(transformers.ViTMAEConfig(image_size=64, **sizes)).save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text('{"size": 64}')
    pictures = list(analysis.load_study("simulated").images.values())[:3]
    one, other = (np.hstack(analysis.encode_pictures(own, str(tmp_path))) for own in (pictures, pictures[::-1]))
    np.testing.assert_allclose(one, other[::-1], atol=1e-5)


def test_a_timm_model_is_refused_in_words():
    with pytest.raises(analysis.StudyError, match="timm"):
        analysis.encode_pictures(list(analysis.load_study("simulated").images.values())[:1], "timm/resnet18.a1_in1k")
