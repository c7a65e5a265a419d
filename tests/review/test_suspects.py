import numpy as np

import reviewer
from reviewer import Evaluation
from reviewer.review.judging.review import Review
from reviewer.review.suspects import SuspectKind, find_suspects
from tests.builders import dataset, det, obj, spaced
from tests.review import pets as p
from tests.review.corruption import found_within, spoil


def listed(data, *others, conf=0.25):
    model = Evaluation(data)
    found = find_suspects(model, [model, *map(Evaluation, others)]).at(model.at(conf=conf))
    return list(zip(map(SuspectKind, found.kind), found.row.tolist(), found.partner.tolist(), strict=True))


def test_each_kind_of_fault_is_suspected_with_its_evidence():
    assert set(listed(p.pets(), conf=0.5)) == {
        (SuspectKind.MISSING_LABEL, p.UNLABELLED, -1),
        (SuspectKind.WRONG_CLASS, p.MISNAMED, p.ON_MISNAMED),
        (SuspectKind.BAD_BOX, p.LOOSE, p.ON_LOOSE),
        (SuspectKind.DUPLICATE, p.TWIN, p.OTHER_TWIN),
        (SuspectKind.UNSEEN, p.PHANTOM, -1),
    }


def test_the_most_confident_comes_first_and_an_object_is_asked_about_once():
    predictions = [det(spaced(0), 0.6), det(spaced(1), 0.9), det((20, 1, 10, 10), 0.8, label=1)]
    assert [row for _, row, _ in listed(dataset([], predictions))] == [1, 0]
    logits = [box | {"score": box["score"] * 10} for box in predictions]
    assert [row for _, row, _ in listed(dataset([], logits))] == [1, 0]


def test_an_object_that_any_model_sees_at_any_score_is_not_unseen():
    faint = p.pets(predictions=[det((600, 0, 100, 100), 0.001, image=1, label=1)])
    assert SuspectKind.UNSEEN not in [kind for kind, *_ in listed(p.pets(), faint)]


def test_agreement_crowds_and_empty_data_raise_no_suspicion():
    objects = [obj(spaced(0)), obj((100, 0, 100, 100), crowd=True), obj(spaced(20), difficult=True)]
    assert listed(dataset(objects, [det(spaced(0), 0.9), det((110, 10, 10, 10), 0.9)])) == []
    assert listed(dataset([], [])) == listed(dataset(objects, [])) == []


def test_removing_either_duplicate_settles_both():
    data = p.pets()
    found = find_suspects(Evaluation(data))
    review = Review(data).updated([p.on(data, True, p.OTHER_TWIN, "not_an_object")])
    assert found.kind[found.reviewed(review)].tolist() == [SuspectKind.DUPLICATE]


def test_the_order_finds_planted_faults_far_sooner_than_chance(public):
    voc = public / "padilla-voc100"
    data = reviewer.load(voc / "gts/pascalvoc_format", voc / "dets/abs_xyx2y2", pred_names=voc / "voc.names")
    ranked = shuffled = 0
    for seed in range(500, 530):
        spoilt = spoil(data, seed)
        queue = find_suspects(Evaluation(spoilt.data))
        faults = spoilt.leads_to(queue.is_object, queue.row)
        ranked += found_within(faults, len(spoilt.kind))
        shuffled += found_within(np.random.default_rng(seed).permutation(faults), len(spoilt.kind))
    assert ranked > 3 * shuffled > 0


def test_a_merged_or_split_prediction_is_offered_for_no_label():
    left, right, both = (0, 0, 100, 100), (110, 0, 100, 100), (0, 0, 210, 100)
    assert listed(dataset([obj(left)], [det(both, 0.9)])) == [(SuspectKind.BAD_BOX, 0, 0)]
    assert listed(dataset([obj(left), obj(right)], [det(both, 0.9)])) == []
    assert listed(dataset([obj(both)], [det(left, 0.9)])) == [(SuspectKind.BAD_BOX, 0, 0)]
    assert listed(dataset([obj(both)], [det(left, 0.9), det(right, 0.8)])) == []
