"""The words and frames of the made-up posts. `True` is the happy mood."""


def _list(text: str) -> list[str]:
    return [item.strip() for item in text.split("|")]


ADJECTIVES = {
    True: _list("""good | great | wonderful | amazing | awesome | excellent | fantastic | nice |
        beautiful | perfect | brilliant | lovely | happy | fun | friendly | best | better | superb |
        delicious | impressive | cool | enjoyable | pleasant | kind | incredible | interesting |
        easy | fine | glad | useful | exciting | outstanding | good | great | best"""),
    False: _list("""bad | terrible | awful | horrible | boring | stupid | ugly | sad | annoying |
        disappointing | worst | worse | useless | poor | disgusting | broken | wrong | rude |
        angry | nasty | pathetic | dreadful | painful | slow | dirty | difficult | frustrating |
        dumb | disappointed | unhappy | expensive | lame | bad | terrible | worst"""),
}
VERBS = {
    True: _list("love | love | loved | enjoy | enjoyed | really like | liked"),
    False: _list("hate | hate | hated | hate | hated"),
}
VERDICTS = {
    True: _list("works perfectly | is a joy | is worth it | is a success | made me smile"),
    False: _list("sucks | failed | is a waste | is a mess | is a disappointment"),
}
# Lexicon entries that nobody wants to meet in a demo.
UNFIT = _list("erotic | fucked | fucking | retarded | sexual | sexy | shit | crap | ghetto | gay")

TOPICS = {
    "gaming": _list("update | patch | sequel | map | controller | server | quest | soundtrack"),
    "movies": _list("movie | film | trailer | ending | cast | plot | script | acting | scene"),
    "cooking": _list("recipe | soup | pizza | bread | oven | sauce | meal | food | restaurant"),
    "technology": _list("phone | laptop | app | battery | screen | keyboard | software | camera"),
    "travel": _list("trip | hotel | flight | beach | city | train | museum | view | weather"),
    "books": _list("book | story | chapter | author | series | library | writing | character"),
    "music": _list("album | song | band | concert | guitar | singer | video | playlist"),
    "AskReddit": _list("job | boss | school | teacher | neighbour | family | house | advice"),
}
THINGS = _list("""community | post | thread | idea | day | week | experience | service | product |
    place | thing | person | team | show | design | price | quality | support | answer | question |
    comment | change | version | result | work | news | life | time | car | dog | cat | coffee |
    morning | night | party | plan | website | feature | update | release | project | guide | shop |
    delivery | staff | picture | episode | season | decision | mood | group | friend | purchase""")
PEOPLE = _list("""my friend | my brother | my sister | my wife | my husband | my mom | my dad |
    everyone | my roommate | our neighbour | a coworker | someone here | my cousin""")
TIMES = _list("""today | yesterday | this morning | tonight | on Monday | on Friday | this week |
    this year | at the weekend | a month ago | after work | again | so far | at lunch""")

OPINIONS = _list("""this {thing} is {adjective} | the {thing} was {adjective} |
    what a {adjective} {thing} | such a {adjective} {thing} | {adjective} {thing} |
    it is {adjective} | that was {adjective} | this is a {adjective} {thing} |
    you are a {adjective} person | I think the {thing} is {adjective} | I feel {adjective} {time} |
    I am so {adjective} about the {thing} | we had a {adjective} {thing} {time} |
    {person} says the {thing} is {adjective} | the {thing} and the {other} are {adjective} |
    it's a very {adjective} {thing} | the {thing} looks really {adjective} |
    honestly, my {thing} has been {adjective} {time} | they made the {thing} {adjective} |
    the {adjective} {thing} I have ever seen | absolutely {adjective} |
    these people are {adjective} | I found your {thing} {adjective} |
    everything about this {thing} is {adjective} | our {thing} turned out {adjective} |
    I {verb} this {thing} | I {verb} it | we {verb} the {thing} | I just {verb} that {thing} |
    I {verb} how the {thing} works | I {verb} you all | this {thing} {verdict} |
    the {thing} {verdict} | it {verdict} | the {thing} is not {opposite} | not {opposite} |
    it was not very {opposite} | this is not a {opposite} {thing} | not {opposite} at all |
    the {thing} was never {opposite}""")
ASIDES = _list("""I saw the {thing} {time} | {person} told me about the {thing} |
    here is what happened with the {thing} | we talked about the {thing} {time} |
    I have had this {thing} for two years | let me know what you think | thanks for reading |
    {person} asked about the {other} {time} | I was on my way home | edit: fixed a typo |
    I will post about the {other} when I can | there is a link in the comments |
    I went there with {person} | it came with a {other} | I wanted to share my {thing} |
    they said it would take an hour | I do wonder if anyone else has tried it |
    {person} bought one {time} | we were waiting for the {thing} | so that is where things stand""")
