"""Whether the probabilities can be believed."""

from reportgen.advice.finding import Finding
from reportgen.wording.statement import Sentences, headed, words
from reportgen.wording.voice import Wording


@words("calibrated")
def _calibrated(w: Wording, f: Finding) -> Sentences:
    noise = w.say("The gaps between what they say and what happened could be noise.")
    return headed(w, w.say("{Model}’s probabilities show no clear bias"), noise)


@words("miscalibrated", "slightly_miscalibrated")
def _miscalibrated(w: Wording, f: Finding) -> Sentences:
    said, happened = w.shares(f.facts["said"], f.facts["happened"])
    example = w.say("A score of {said} comes true {happened} of the time.", said=said, happened=happened)
    if f.facts["on_average"]:
        example = w.say("They average {said}, but {happened} come true.", said=said, happened=happened)
    if f.code == "slightly_miscalibrated":
        return headed(w, w.say("{Model}’s probabilities are slightly off"), example)
    if f.facts["range"]:
        low, high = w.shares(*f.facts["range"])
        headline = w.say(
            "{Model}’s probabilities are off for scores from {low} to {high}", low=low, high=high
        )
        action = w.say("Don’t read scores from {low} to {high} as chances.", low=low, high=high)
        return headed(w, headline, example, action=action)
    action = w.say("Have the scores recalibrated before anyone reads them as chances.")
    return headed(w, w.say("{Model}’s scores can’t be read as chances"), example, action=action)
