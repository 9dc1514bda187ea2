"""English words that bear on damage, as verbose patterns that match a whole lower-case word.

Letters may repeat ("fuuuck"), so words are matched after runs are cut to two letters.
"""

# Groups of people. No model sees these words, so none can learn to react to them.
IDENTITY = r"""
    gays? | lesbians? | (?:bi|homo|hetero|pan|a|trans)sexual(?:s|ity)? | straight | queer | lgbt\w*
  | transgender | trans | nonbinary | intersex | cisgender | wom[ae]n | m[ae]n | (?:fe)?males?
  | feminists? | jews? | jewish | judaism | muslims? | islam | islamic | shia | shiites? | sunnis?
  | christians? | christianity | catholics? | protestants? | hindus? | hinduism | sikhs? | sikhism
  | buddhists? | buddhism | mormons? | atheists? | atheism | pagans? | blacks? | whites?
  | (?:as|ind|iran|syr|niger|ethiop|egypt|palestin|russ|ukrain|roman|alban|armen|ital|hait|brazil
      |colomb|canad|austral|caucas|indones)ians?
  | (?:afric|americ|europe|mexic|cub|jamaic|kore|keny|germ|morocc|ric)ans? | afghans? | arabs?
  | (?:chin|japan|vietnam|leban|sudan|congol)ese | (?:pakistan|iraq|israel|somal|bangladesh|maor)is?
  | irish | polish | turkish | kurdish | kurds? | turks? | british | french | filipin[oa]s?
  | latin[oax]s? | hispanics? | roma | romani | inuit | indigenous | aboriginal | natives?
  | (?:im)?migrants? | refugees? | disabled | disabilit(?:y|ies) | deaf | blind | autistic | autism
  | dyslexic | paraly[sz]ed | elderly
"""
# These have no innocent use, and are known in every language.
OBSCENE = r"""
    \w*(?:f+u+c+k|f+u+k+(?:i+n|e+r|e+d)|phuc?k(?!et)|fcuk|fvck)\w* | f[*#@]+c?k\w*
  | f+c+k+(?:i+n+g?|e+[rd]) | (?:bull|dip|horse|dog|ape)?sh+[iy*]+t+(?:[sz]|y|head\w*|hole\w*
      |face\w*|ing)?
  | b+[i*]+a?t+c+h+(?:e[sz]|y|in|ing|ass)? | biotch\w* | (?:dumb?|jack|fat|smart)a+(?:ss+|zz)\w*
  | a(?:ss|rse|zz)(?:hole|hat|wipe|face|clown|head)\w* | c+u+n+t+s? | f+a+gg+[oie]+t+[sz]?
  | ni+gg+(?:a|er|ah|uh)[sz]? | (?:dick|cock|knob|butt|poop?)(?:head|face|sucker|hole|wad|munch)\w*
"""
ABUSE = r"""
    f+u+[kq]+s? | f+c+k+\w* | fux+ | fukk\w* | sh+i+t+(?:e|in) | (?:bad|big|kick)a+(?:ss+|zz)\w*
  | k+u+n+t+s? | twats? | wank(?:ers?|ing|s)? | f+a+g+[oie]+t+[sz]? | fagg?[sz]? | douche\w*
  | sluts? | slutty | whores? | retar[dt](?:s|ed)? | su+(?:x+|kk?s|cks+|cc) | sux+ors? | dildos?
  | jizz\w* | blowjobs? | boobs | boobie[sz] | titt(?:ies|ys?) | boners? | bollocks | tossers?
  | skanks? | pe+n[i1u]+s+(?:es)? | vaginas? | puss+(?:y|ies) | milf | poo+p+(?:s|y|ie|ed|ing|oo)?
  | poo+(?:poo)? | turds? | fart(?:s|ed|ing|y)? | crap(?:py|s|ped)? | piss(?:e[ds]|ing|y|head)?
  | bastards? | ga+y{2,} | ga{2,}y+ | ghey | gay(?:wad|est|ness|ass)\w* | stfu | gtfo | wtf
  | b[iy]tc?h(?:e[sz])? | biach | beeo?tch | ashole\w* | [ck]oks?uc?k\w* | dik(?:head)?
"""
# Each of these is also a name, an animal or an ordinary word.
DOUBTFUL = r"""
    dicks? | cocks? | tits? | ass(?:es)? | arse | butts? | balls | cum | homos? | boob | pricks?
  | dykes? | wang | willy | fanny | bum | hoes? | nuts | anus | anal | sex | sexy | porno? | horny
  | naked | rape[ds]? | suck(?:ed|ing|er|ers)? | pee | weed | pimps? | hookers? | dong | weiners?
  | wieners? | testicles | masturbat\w+ | humps? | humped | damn | screw | queers | nazis? | hitler
  | pedos? | paedos? | pa?edophiles? | gaylord | booby | shag | ha
"""
INSULT = r"""
    stupid\w* | st(?:oo|ew)pid | idiot\w* | idjit | moron\w* | dumb(?:er|est|o)? | dum | loo?sers?
  | ugly | smell[sy] | stink[sy]? | stank | lame | noobs? | nerds? | dorks? | jerks? | freaks?
  | fatty | fat | boring | hates? | liars? | lies | rubbish | garbage | trash | pathetic | worthless
  | useless | scum\w* | evil | weirdos? | creeps? | worst | disgusting | horrible | terrible | crazy
  | nobody | dweebs? | clowns? | shut | imbeciles? | cretins? | perverts? | crooks?
"""
CHAT = r"""
    l+o+l+(?:o+l+)*[sz]? | lmf?ao+ | rofl\w* | omf?g+ | (?:[mb]wa)?a?(?:ha+){2,}h? | (?:he+){2,}h?
  | xd+ | hi+ | he+y+ | hel+o+ | hiya | yo+ | sup | w+a+[sz]+u+p+ | ya+y+ | yeah? | ya | yep | yup
  | nah | dudes? | bro | bruh | guys | peeps | homies? | bla+h?(?:bla+h?)* | ur | luv | wuz | woz
  | waz | cuz | coz | plz | pls | thx | gonna | wanna | gotta | aint | wow+ | woo+(?:t|hoo+)?
  | pwn\w* | meh | umm+ | ok | okay | bye+ | oh+ | im | mom | moms | momma | mama | mum | yummy
  | idk | btw | jk | wat | teh | asdf\w* | qwert\w* | swag | yeet | skibidi | rizz | sus | amogus
"""
GUSH = r"""
    awe?some\w* | coo+l(?:est)? | amazing | hott?(?:est|ie)? | rocks | rox+ | rul[e]?z | loves?
  | best | greatest | ever | totally | really | epic | beast | legend | sexiest | cute(?:st)?
  | gorgeous | forever | super | very | soo+ | everyone | everybody | stuff | fantastic | brilliant
  | favou?rite | likes
"""
PERSONAL = r"i | me | my | myself | you | your | youre | yours | yourself | u | we | our | yall"
SALES = r"""
    buy | cheap\w* | discounts? | coupons? | promo | deals? | casinos? | poker | slots | betting
  | jackpot | viagra | cialis | pills | pharmacy | loans? | payday | crypto | bitcoin | forex | seo
  | backlinks | escorts? | dating | click | visit | subscribe | whatsapp | telegram | helpline
  | toll | bonus | guaranteed? | affordable | offers? | prices? | order | shipping | delivery | free
  | today | now | online | download | earn | essays? | replica | supplements? | keto | cbd | hire
  | quote | call | customers?
"""
# What is said of a whole group only in hatred. These are phrases, with their spaces escaped.
HOSTILE = r"""
    (?:are|is|r)\ (?:\w+\ ){0,3}?(?:terrorists?|criminals?|inferior|subhuman|evil|scum|vermin|sick
      |parasites?|rapists?|thieves|stupid|disgusting|dirty|filthy|freaks?|worthless|animals|lazy
      |violent|mentally\ ill|a\ (?:disease|plague|cancer)|idiots|savages|pa?edophiles|perverts)
  | (?:should|must|deserve\ to)\ (?:all\ )?(?:die|burn|go\ back|be\ (?:killed|shot|gassed|hanged
      |expelled|deported|banned|exterminated))
  | (?:control|run|own)\ (?:all|the|everything)
"""
# Two neighbouring letters of one of these, swapped, spell no English word.
MISTYPED = "fuck fucking bitch asshole faggot retard penis bastard stupid idiot moron sucks shit"
