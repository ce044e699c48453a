"""Numbers for ordered words."""

import pytest

from stillroom.core.scoring import scores_for


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        (["Neutral; Agree; Strongly agree"], [[3, 4, 5]]),
        (["Strongly disagree; Agree; Strongly agree"], [[1, 3, 4]]),
        (["Disagree; Neutral; Agree", "Disagree; Neither agree nor disagree; Agree"], [[1, 2, 3], [1, 2, 3]]),
        (["Very unsatisfied; Unsatisfied; Satisfied; Very satisfied"], [[1, 2, 3, 4]]),
        (["Never; Rarely; Sometimes", "sometimes; often; always"], [[1, 2, 3], [3, 4, 5]]),
        (["Worse; Same; Better", "Worse; Somewhat worse; Same; Somewhat better; Better"], [[1, 2, 3], [1, 2, 3, 4, 5]]),
        (["Low; High", "Poor; Fair; Good"], [[1, 2], [1, 2, 3]]),
        (["1 - Never; 3; 5 - Always"], [[1, 3, 5]]),
        (["<5; 5; 5+"], [[1, 2, 3]]),
        (["Agree; Neutral; Disagree"], [[1, 2, 3]]),
    ],
)
def test_an_answer_counts_by_its_place_on_the_whole_scale(orders, expected):
    items = [order.split("; ") for order in orders]
    found = [[scores[answer] for answer in item] for item, scores in zip(items, scores_for(items), strict=True)]
    assert found == expected
