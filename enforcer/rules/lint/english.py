"""The word lists behind key terms and the parts of a request."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _first_of_each(groups: str) -> dict[str, str]:
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


FILLER = word_set("""
    a an the this that these those it its they them their there here i me my we us our you your he him his
    she her who whom whose which what when where why how whether if else than then so and or but also too as
    at by for from in into of off on onto out to up down via with within about across against along around
    after before between during through throughout until upon while per back again over under above below
    am is are was were be been being do does did done doing have has had having can could may might must
    shall should will would able need needs needed want wants wanted like let lets please kindly thanks thank
    hi hello hey ok okay just simply really very quite now still already yet once all any each every both
    some such other others own same more most less least ones thing things something anything everything
    stuff way etc eg ie st nd rd th make makes making made sure ensure ensures get gets getting got go goes
    going try help take takes use uses using used put set give find ahead properly correctly currently
    quickly actually basically maybe because since rather instead either asap finally next additionally
    folder directory
""")

# Each of these negates what follows it.
NEGATORS = word_set("""
    not no never without nor neither none nothing nobody cannot dont doesnt avoid avoids avoiding except
    exclude excludes excluded excluding
""")
# A plan may honour "do not touch the tests" by saying any of these about the tests.
PRESERVERS = word_set("""
    keep keeps keeping kept leave leaves leaving left preserve preserves preserving preserved retain retains
    unchanged untouched unmodified unaffected intact same identical skip skips skipping omit omits omitting
    prevent prevents forbid ignore ignores ignoring stay stays remain remains zero
""")
# After a negator these only say "leave it alone"; the key term is their object.
DISTURBERS = word_set("touch chang modifi alter edit break lose affect disturb")

FILE_ENDINGS = word_set("md txt py js ts tsx jsx json yaml yml toml rs go rb java html css sh com")

_COUNTING = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
NUMBERS = {
    **{word: str(value) for value, word in enumerate(_COUNTING.split())},
    **{word: str(value * 10) for value, word in enumerate(_TENS.split(), 2)},
    "twice": "2",
    "dozen": "12",
    "thousand": "1000",
}

# Filler anywhere else, but the point of the sentence in front of a number.
BOUNDS = _first_of_each("under below less fewer within most, over above more least exceeds exceed")

# Forms that the stemmer does not bring together, and the few verbs that plans swap freely.
BASE_FORMS = _first_of_each("""
    send sent, build built, run ran, break broke broken, buy bought, pay paid,
    keep kept, leave left, lose lost, choose chose chosen, hide hid hidden, show shown display displays,
    sell sold, bring brought, hold held, meet met, begin began begun, throw threw thrown,
    freeze froze frozen, draw drew drawn, see saw seen, speak spoke spoken, spend spent, teach taught,
    child children, person people, index indices, criterion criteria, analyze analysis analyses, day daily,
    year yearly annual annually, old older oldest, document docs doc, repository repo repos, database db,
    dependency deps, minute min mins, second sec secs, millisecond ms, hour hr hrs, fail failure failures,
    remove removed removes removing removal delete deleted deletes deleting deletion,
    add added adds adding create created creates creating write writes writing wrote written implement,
    fix repair repaired, upgrade bump, notify tell told inform, rest remaining remainder,
    check verify verified confirm confirmed, only restrict restricted exclusively
""")

# How the things asked in a request begin. Small edits first: only they can earn the light mode.
SMALL_VERBS = word_set("""
    add bump capitalize change comment copy correct delete describe explain find fix format indent list move
    open print read remove rename replace run set show sort swap tell uncomment update check count
""")
VERBS = SMALL_VERBS | word_set("""
    accept adjust alert align allow analyse analyze announce anonymize answer apologise apologize append
    apply approve archive ask assign attach audit automate back backup benchmark block book bring build
    bundle buy cache calculate call cancel capture clean clear clone close collect combine commit compare
    compile compress compute configure confirm connect convert cover create cut debug decide decrease dedupe
    define delay deliver deploy deprecate design detect determine disable display document download draft
    draw drop edit email emit enable encrypt enforce ensure escalate estimate evaluate execute expand expire
    export expose extend extract fetch figure file fill filter finish flag forward gather generate get give
    grant group handle harden hide identify implement import improve include increase index inform initialize
    insert inspect install integrate introduce investigate invite keep label land launch leave let limit link
    lint load lock log look lower mail make map mark measure merge message migrate mock modify monitor notify
    optimise optimize order organize package parse patch pause pay persist pick pin plan plot populate port
    post prepare preserve process profile provide prune publish pull purge push put query raise rebase
    rebuild reconcile record redact redeploy redesign redirect reduce refactor refresh refund regenerate
    register reject release reload remind render renew reorder repair reply report reproduce rerun research
    reserve reset resize resolve restart restore restrict resume retry return revert review revoke rewrite
    roll rotate save scale scan schedule search secure seed select send serve share ship sign simplify skip
    speed split start stop store strip submit summarise summarize support switch sync tag take test tidy
    track train transcribe transfer translate trigger trim truncate try tune turn undo uninstall unlock
    upgrade upload use validate verify wait warn watch wire wrap write zip
""")
# Verbs that are as often things: "the name, email and order" asks for no mail and no purchase.
ALSO_NOUNS = word_set("""
    alert audit backup benchmark block book bundle cache call check comment commit copy count cover delay
    design display document download draft email export file filter flag format group import index label
    limit link list load lock log mail map message monitor order package patch plan plot port post process
    profile query record refund release reply report research reset review scale schedule search seed set
    sign speed start store support tag test track transfer upload
""")
DETERMINERS = word_set("""
    a an the this that these those it its them their my me our us your all any each every some both up out
""")
