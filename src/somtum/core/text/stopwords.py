"""Words that say little about a topic.

A new store is too small to show which words are common, so ranking starts from these lists.
"""

# Never indexed or searched for, unless a search holds nothing else.
FUNCTION_WORDS = frozenset(
    """
    a about above after again against ago all almost along already also although always am an
    and another any anybody anyone anything anyway are aren around as at be because been before
    being below between both but by can cannot could couldn d did didn do does doesn doing don
    done down during each either else etc even ever every everything few for from further had
    hadn has hasn have haven having he her here hers herself him himself his how however i if in
    instead into is isn it its itself just let lets ll m many may maybe me might more most much
    must my myself neither never no nor not nothing now of off on once only onto or other others
    our ours out over own per perhaps quite rather re really s same shall she should shouldn
    since so some somehow someone something still such t than that the their theirs them then
    there these they this those though through thus to too under unless until up upon us ve very
    via was wasn we well were weren what whatever when where whether which while who whom whose
    why will with within without won would wouldn yet you your yours yourself actually ah
    alright basically btw claude hello hey hi hm hmm kindly nope oh ok okay please pls sorry
    sure thank thanks thx yeah yep yes yup
    """.split()
)

# The small talk of working with an agent. A prompt made of these alone has no topic.
FILLER_WORDS = frozenset(
    """
    agree agreed ahead amazing approve approved awesome back bad best better bit broken carry
    change changes check code commit confirm confirmed continue cool correct detail details do
    excellent explain fail failed failing fails fair enough file files fine finish first fix
    fixed go goes going gone good got great happen happened help idea implement issue job keep
    last left lgtm like look looking looks love make makes mean means morning move need next
    nice one ones option part perfect plan problem proceed push question ready redo rest resume
    retry revert right run second see seem seems sense show sound sounds start step steps stop
    stuff summarise summarize summary tell test tests thing things think third time try two undo
    use wait want way work worked working works wrong error errors bug
    """.split()
)

# By language. Nothing here is an English word, or a usual name in code.
OTHER_FUNCTION_WORDS = {
    "es": "el la los las del que qué por para con una un es está están cómo como cuál dónde cuando "
    "cuándo se en de y pero porque al lo su sus más este esta usamos hay",
    "pt": "não que para com uma um é está estão como qual onde quando se em de da das dos mas porque "
    "por ao na nas foi são você este esta isso usamos",
    "fr": "le la les des du que qui pour avec une un est sont pourquoi quel quelle où dans de et en "
    "mais pas ne ce cette nous vous sur au aux il à",
    "it": "il la le gli che per con una un è sono perché quale dove della delle dei nel nella di "
    "questo questa si alla",
    "de": "der die das und ist sind nicht ein eine einen einem mit für auf wir wie warum wo wird "
    "werden von zu im dem den ich bei nach oder wenn welche auch aus sich wurde bitte",
    "nl": "de het een en niet met voor wij hoe waarom waar wordt worden van zijn dat ik bij naar "
    "welke ook deze",
    "pl": "nie się jest są na że czy jak dlaczego gdzie dla przez oraz ale po od który która przy",
    "tr": "bir ve bu için ile değil neden nasıl nerede hangi mı mu çok daha olarak sonra ama",
    "id": "yang dan di ke dari untuk dengan tidak ini itu kita kami apa bagaimana kenapa mengapa "
    "pada adalah akan sudah saya bisa",
    "vi": "của và là không có được cho trong này các những một khi tại sao với để bị lỗi nào "
    "khong cua duoc nhung mot voi nao",
}

# Frequent in any prose about software, so weak evidence of a shared topic.
COMMON_WORDS = FILLER_WORDS.union(" ".join(OTHER_FUNCTION_WORDS.values()).split()) | frozenset(
    """
    able accept access action actual add allow answer app appear application apply approach ask
    available avoid base based behavior behaviour big break bring build call case cause certain
    clean clear close come command common complete consider contain content context copy create
    current currently data day default define delete describe description different directory
    easy edit empty enable end ensure exactly example exist existing expect expected fact
    feature feel find folder follow following found full function general generate get give
    given handle hard high include info information input inside item kind know large later
    latest leave level line list little load local long lot made main match message method mind
    minor miss missing name new note number object old open order output pass people place point
    possible prefer pretty previous print probably project proper propose provide put read real
    reason recent related remove replace report reproduce require result return review say
    script send set short similar simple single small source specific state support system take
    talk task text thought today top turn type understand update used user using value version
    week whole word world write year
    branch comments commits conflict conflicts diff merge pr pull rebase
    """.split()
)

# Question words and particles of scripts that are written without spaces. Longest first.
UNSPACED_FUNCTION_WORDS = """
    เมื่อไหร่ เท่าไหร่ อย่างไร เมื่อไร เมื่อใด เท่าไร เท่าใด
    หรือไม่ หรือเปล่า ที่ไหน ยังไง ทำไม อะไร ขอบคุณ ครับ มั้ย
    หน่อย ค่ะ นะคะ ต่อเลย ทำต่อ ได้เลย โอเค ใคร 为什么 怎么样 是不是
    什么 怎么 如何 哪些 哪个 哪里 多少 请问 谢谢 继续 好的 帮我 一下 可以 这个 那个 我们 吗 呢 吧
    ありがとうございます お願いします ありがとう ください でしょうか ですか ますか 続けて はい
    どのような どんな なにか どこ なぜ どれ 何か
    ครั้งที่แล้ว คราวที่แล้ว ก่อนหน้านี้ ครั้งก่อน คราวก่อน 上次 之前 前回
    어떻게 지난번 예전에 얼마 무엇 어디 언제 어떤 주세요 습니까 인가요 하나요 되나요 했나요 했었 있는 있나요
    """.split()

_COMMON_THAI = """
    การ ความ ที่ ของ และ ใน เป็น ได้ ให้ ไม่ จะ มี ว่า กับ
    จาก โดย ซึ่ง หรือ แต่ นี้ นั้น ต้อง แล้ว ยัง เมื่อ เพื่อ
    อย่าง อยู่ ใช้ ทำ มาก กว่า ด้วย ถึง ตาม ทั้ง เรื่อง
    สามารถ สำหรับ ระหว่าง เกี่ยวกับ เนื่องจาก ช่วย
    แก้ไฟล์ สร้างไฟล์ใหม่ ชื่อ เพิ่ม โค้ด
    """.split()
_COMMON_THAI_TEXT = " ".join(_COMMON_THAI)
_COMMON_HAN = "的了是在和有为与及被一个中于"


def is_common_gram(gram: str) -> bool:
    """Whether a run of Thai, Chinese or Japanese letters is mostly grammar."""
    if gram[0] < "\u0e80":
        return gram in _COMMON_THAI_TEXT
    return all("\u3040" <= letter < "\u30a0" or letter in _COMMON_HAN for letter in gram)


def is_common(word: str) -> bool:
    return word in COMMON_WORDS or (word[0] >= "\u0e00" and is_common_gram(word))
