"""The verbs that names and summaries start with."""

_VERBS = frozenset(
    """
    abort accept acquire activate adapt add adjust advance aggregate align allocate allow analyze
    annotate append apply ask assemble assert assign attach authenticate bind broadcast build
    calculate call cancel capture cast change check choose clean clear clip clone close coerce
    collect combine commit compare compile compose compress compute concat concatenate configure
    confirm connect construct consume convert copy count create deactivate declare decode decompress
    decorate decrypt define delegate delete derive describe deserialize destroy detach detect
    determine disable discard disconnect discover dispatch display divide download draw drop dump
    emit enable encode encrypt enforce enqueue ensure enter escape estimate evaluate execute exit
    expand export extend extract fetch fill filter finalize find finish fit fix flatten flush format
    gather generate get give guess handle hide identify ignore import increment infer initialize
    inject insert inspect install instantiate interpolate invert invoke iterate join kill launch
    list listen load locate lock log look make map mark match measure merge modify monitor move
    multiply normalize notify obtain open pack pad parse patch pause perform pick plot poll pop
    populate predict prepare prepend print process produce prompt provide publish push put raise
    read rebuild receive recover reduce refresh register reject release reload remove rename render
    reorder repeat replace reset reshape resize resolve restart restore resume retrieve retry return
    reverse rewrite rotate round run sanitize save scale scan schedule search seek select send
    serialize set show shuffle simplify skip sleep sort spawn split start stop store strip submit
    subscribe substitute subtract swap sync take tell terminate test toggle tokenize transform
    translate traverse trigger trim truncate try undo unlock unpack unregister unwrap update upload
    use validate verify visit wait walk warn watch wrap write yield
    """.split()  # noqa: SIM905  (a list of strings would take a line a word)
)


def verb_stem(word: str) -> str | None:
    """Return the bare form of a verb that is common in summaries, or None for another word."""
    word = word.lower()
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
    return next((form for form in forms if form in _VERBS), None)
