"""Model-written verdicts for the writer's benchmark: ten for each restaurant label.

None was used to choose the writer's prompt, checks or thresholds.
"""

NOTES = {
    ("food", "positive"): """
        ramen broth rich, egg jammy | sourdough crust chewy and charred | huge portions
        best falafel i've had | scallops seared perfectly | lots of vegan options
        carrot cake | fish flaky batter light | dumplings made fresh at the counter
        duck not greasy at all, skin crisp""",
    ("food", "negative"): """
        risotto gluey | chicken raw in the middle | found a hair in the salad
        only 3 prawns in the curry | bland, needed salt | pizza burnt base, toppings cold
        bread stale soup lukewarm | cheesecake still frozen inside | no vegetarian mains
        tacos fell apart, didn't taste of anything""",
    ("drinks", "positive"): """
        espresso smooth | great sake selection | old fashioned strong, proper ice
        house red surprisingly decent | homemade lemonade not too sweet | 12 craft beers
        mango lassi thick and cold | mocktails as good as the cocktails | chai
        sommelier's Rioja matched the lamb""",
    ("drinks", "negative"): """
        wine corked | coffee bitter, burnt | margarita too sweet, no tequila
        only 2 beers on tap | coke flat | tea was just a bag in tepid water
        white wine served warm | gin and tonic mostly ice | orange juice from a carton
        ran out of prosecco by 8pm""",
    ("service", "positive"): """
        waitress attentive but not pushy | Tom explained every dish | food came in 10 mins
        careful about my nut allergy | seated right away w/o a booking | water always topped up
        staff patient with our toddler | manager came over to check on us | polite, efficient
        chased me down the street with my forgotten scarf""",
    ("service", "negative"): """
        host rude | 1 hr wait for starters | brought the wrong dish twice
        had to ask 3 times for the bill | server on phone whole time
        plates cleared while still eating
        nobody greeted us | waiter rolled his eyes, never came back | slow and forgetful
        manager argued about the complaint""",
    ("ambience", "positive"): """
        warm lighting, plants everywhere | fireplace | calm, not crowded
        live piano on Fridays | courtyard shady and peaceful | tables well spaced
        spotless dining room | buzzy without being noisy | beautiful old tiles
        comfy sofas soft music""",
    ("ambience", "negative"): """
        music deafening | smelled of bleach | cramped, elbows touching
        toilets filthy | too dark to read menu | decor tired, paint peeling
        no air con, boiling | flies everywhere | TVs blaring on every wall
        wobbly table hard chairs""",
    ("price", "positive"): """
        3 courses for £18 | under $10 a head | half price on Tuesdays
        no corkage fee | kids eat free | bargain for this quality
        €25 for two incl wine | cheaper than anywhere nearby | student discount 20%
        worth every penny""",
    ("price", "negative"): """
        $28 for a burger | charged for tap water | bill came to £140 for two
        hidden cover charge | prices doubled since last year | €6.50 espresso
        way too expensive for what you get | sides cost extra | rip off
        menu said $15, charged $19""",
    ("location", "positive"): """
        right on the river | 5 min walk from the theatre | free car park behind
        quiet side street | bus stops outside | heart of the old town
        rooftop overlooks the cathedral | near our hotel | easy to find
        opposite the park, handy for the museum""",
    ("location", "negative"): """
        middle of an industrial estate | no parking nearby | area feels unsafe at night
        25 mins from nearest metro | hidden in a mall basement | overlooks the bins
        up a steep hill | far from everything | on a busy junction, traffic fumes
        entrance down an unlit alley""",
    ("general", "positive"): """
        new favourite | already booked again | exceeded expectations
        would recommend to anyone | perfect anniversary evening
        been coming 6 years, never let down
        hidden gem | whole family loved it | can't wait to go back
        highlight of our trip to Lisbon""",
    ("general", "negative"): """
        wouldn't recommend | waste of an evening | gone downhill since new owners
        avoid | didn't live up to reviews | first and last visit
        ruined mum's birthday | regret going | tourist trap
        nothing special, won't bother again""",
}

OTHER_NOTES = {
    "hotels": """
        rooms:positive:balcony, huge bathtub
        rooms:negative:thin walls, heard neighbours snoring
        cleanliness:negative:stains on sheets
        service:positive:reception found us a taxi at 4am
        location:negative:40 min bus ride to centre
        food:positive:breakfast buffet varied
        facilities:negative:lift broken, wifi kept dropping
        facilities:positive:sauna
        price:negative:$35 resort fee not mentioned
        general:positive:would stay again""",
    "apps": """
        usability:negative:settings buried 4 menus deep
        reliability:positive:hasn't crashed once
        performance:negative:drains battery, slow to load
        features:positive:offline maps, dark mode
        ads:negative:popups cover the play button
        price:negative:subscription went from $3 to $8
        account:negative:logs me out every day
        privacy:positive:no tracking
        support:negative:emailed twice no reply
        general:negative:uninstalled""",
    "products": """
        quality:positive:solid steel, no wobble
        performance:negative:suction weak on carpet
        usability:positive:assembled in 15 mins w/o tools
        design:negative:colour nothing like photo
        size:positive:fits under airline seat
        price:positive:half the cost of the big brands
        delivery:negative:box crushed, left in rain
        support:positive:sent a replacement next day
        quality:negative:stitching came loose
        general:positive:bought a second one for my dad""",
}
"""For the other shipped labellers, as ``--say`` takes them."""


def notes_for(label: tuple[str, str]) -> list[str]:
    return [
        notes.strip() for line in NOTES[label].strip().splitlines() for notes in line.split("|")
    ]
