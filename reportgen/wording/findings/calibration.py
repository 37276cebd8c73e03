"""Whether the probabilities can be believed."""

from reportgen.advice.finding import Finding
from reportgen.wording.statement import Sentences, words
from reportgen.wording.voice import Wording


@words("calibrated")
def _calibrated(w: Wording, f: Finding) -> Sentences:
    headline = w.say("{Model}’s probabilities show no clear bias", model=w.name(f.model))
    noise = w.say("The gaps between what they say and what happened could be noise.")
    return Sentences(f"{w.sentence(headline)} {noise}", headline)


@words("miscalibrated", "slightly_miscalibrated")
def _miscalibrated(w: Wording, f: Finding) -> Sentences:
    model, (said, happened) = w.name(f.model), w.shares(f.facts["said"], f.facts["happened"])
    example = w.say("A score of {said} comes true {happened} of the time.", said=said, happened=happened)
    if f.facts["on_average"]:
        example = w.say("They average {said}, but {happened} come true.", said=said, happened=happened)
    if f.code == "slightly_miscalibrated":
        headline = w.say("{Model}’s probabilities are slightly off", model=model)
        return Sentences(f"{w.sentence(headline)} {example}", headline)
    if f.facts["range"]:
        low, high = w.shares(*f.facts["range"])
        headline = w.say(
            "{Model}’s probabilities are off for scores from {low} to {high}", model=model, low=low, high=high
        )
        action = w.say("Don’t read scores from {low} to {high} as chances.", low=low, high=high)
        return Sentences(f"{w.sentence(headline)} {example}", headline, action)
    headline = w.say("{Model}’s scores can’t be read as chances", model=model)
    action = w.say("Have the scores recalibrated before anyone reads them as chances.")
    return Sentences(f"{w.sentence(headline)} {example}", headline, action)
