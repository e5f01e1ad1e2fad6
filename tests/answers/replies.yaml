# Made-up, model-labelled replies. Each is listed as [the answer that it commits to, or null; the reply].
# Those under `cut_off` were stopped at the token limit.

- type: choice
  question: "Which animal is shown in the picture?"
  choices: ["cat", "dog", "bird", "fish"]
  replies:
    - ["D", "It's not a cat or a bird. It's a fish."]
    - ["C", "A. cat - no\nB. dog - no\nC. bird - yes\nD. fish - no"]
    - ["C", "A. cat ❌\nB. dog ❌\nC. bird ✅\nD. fish ❌"]
    - ["B", "The animal has floppy ears and a wagging tail, which rules out a cat, a bird and a fish. It is a dog."]
    - ["A", "While it might look like a dog at first, the animal is actually a cat."]
    - ["B", "I would say it's (B)."]
    - ["B", "The correct answer is:\n\n**B. dog**\n\nA cat would have pointed ears, and options C and D are not mammals."]
    - [null, "The animal is a horse."]
    - ["B", "The animal chasing the cat is a dog."]
    - ["B", "B\n\nQuestion: Which animal is in the next picture?\nA. cow\nB. pig\nC. hen\nD. goat\nAnswer: D"]
    - ["A", "You asked me to reply with \"Answer: X\" where X is one of A, B, C, D. Answer: A"]
    - ["C", "Rather than a cat or a dog, the picture shows a bird."]
    - ["B", "The picture shows a dog. It does not look like a cat, bird, or fish."]

- type: choice
  question: "Which value is closest to the height of the 2019 bar?"
  choices: ["15", "42", "60", "85"]
  replies:
    - ["B", "Option A is too small. Option B matches the chart."]
    - ["C", "Option A (15) is too low, option B (42) is too low, and option D (85) is too high. Option C (60) fits."]
    - ["B", "The final answer is $\\boxed{\\textbf{(B)}\\ 42}$."]
    - ["C", "The answer is C. Wait, let me verify by looking at option B again. No, 42 is too low."]
    - ["B", "The best estimate is 42, i.e., choice B."]

- type: choice
  question: "In the figure, AB is parallel to CD. What is the measure of angle A?"
  choices: ["30°", "45°", "60°", "120°"]
  replies:
    - ["C", "Angle A is 60 degrees because angle D is 120 degrees and they are supplementary."]
    - ["B", "The measure of angle A is **45°**.\n\nThis follows because triangle ABC is isosceles with a right angle at C."]

- type: choice
  question: "Which statement about the food web is true?"
  choices: ["If the grass dies, the rabbits will decrease", "If the foxes die, the rabbits will decrease", "Hawks are producers", "None of the above"]
  replies:
    - ["A", "The true statement is A. B is wrong because removing a predator increases prey."]
    - ["A", "Only statement A holds."]
    - ["A", "A seems the most reasonable to me."]
    - ["A", "Options B and C are clearly wrong, and since A is true, D can't be right."]

- type: choice
  question: "Which of the following is NOT a primary colour of light?"
  choices: ["red", "green", "yellow", "blue"]
  replies:
    - ["C", "Yellow is not a primary colour of light."]

- type: choice
  question: "Which statement is incorrect?"
  choices: ["Water boils at 100 °C", "Ice is denser than water", "Steam is a gas", "Water freezes at 0 °C"]
  replies:
    - ["B", "Statement B is incorrect, since ice floats."]
    - ["B", "A. True\nB. False\nC. True\nD. True"]

- type: choice
  question: "Which labelled point is the vertex?"
  choices: ["B", "D", "A", "C"]
  replies:
    - ["A", "The correct option is A, point B."]

- type: choice
  question: "Which element is shown?"
  choices: ["H", "He", "Li", "Be", "B", "C", "N", "O", "F", "I"]
  replies:
    - ["D", "The answer is Be."]

- type: choice
  question: "What is the period of the function?"
  choices: ["$\\frac{\\pi}{2}$", "$\\pi$", "$2\\pi$", "$4\\pi$"]
  replies:
    - ["A", "So the period is π/2, not π."]

- type: choice
  question: "What is the net present value of the project?"
  choices: ["$1,250", "$12,500", "-$1,250", "$125,000", "$0"]
  replies:
    - ["D", "My result of $124,980 is closest to **D**."]

- type: choice
  question: "Is the number of red cubes greater than the number of spheres?"
  choices: ["yes", "no"]
  replies:
    - ["A", "Yes. There are no spheres at all, and there is one red cube."]

- type: choice
  question: "What will happen to the snake population if the frogs die out?"
  choices: ["increase", "decrease", "stay the same", "cannot be determined"]
  replies:
    - ["B", "Insects would increase, while the snake population would decrease."]
    - ["D", "It cannot be determined from the diagram."]
    - ["A", "With less competition, the snake population increases."]

- type: choice
  question: "图中的建筑位于哪个城市？"
  choices: ["北京", "上海", "西安", "南京"]
  replies:
    - ["D", "我选D。"]
    - ["C", "A. 北京：错误\nB. 上海：错误\nC. 西安：正确\nD. 南京：错误"]
    - [null, "可能是北京或者南京，无法确定。"]
    - ["B", "如果答案是A，图中应该有红墙。图中是外滩，所以是上海。"]

- type: choice
  question: "下列说法错误的是（ ）"
  choices: ["甲是动脉", "乙是静脉", "丙是毛细血管", "血液从乙流向甲"]
  replies:
    - ["D", "A正确，B正确，C正确，D错误。"]
    - ["D", "血液应从甲流向乙，所以D说法错误。"]

- type: multi_choice
  question: "Which of these are mammals? Select all that apply."
  choices: ["whale", "shark", "bat", "penguin"]
  replies:
    - ["AC", "A. whale - yes\nB. shark - no\nC. bat - yes\nD. penguin - no"]
    - ["AC", "Answer:\n- A. whale\n- C. bat"]
    - ["AC", "$\\boxed{A}$ and $\\boxed{C}$"]
    - ["C", "Only C."]

- type: multi_choice
  question: "下列属于金属的有（多选）"
  choices: ["铁", "硫", "铜", "铝"]
  replies:
    - ["ACD", "答案：ACD"]

- type: yes_no
  question: "Is there a bicycle in the image?"
  replies:
    - ["no", "I don't see a bicycle anywhere in this image."]
    - ["yes", "**Yes** – it's partly hidden behind the car."]
    - ["yes", "No doubt, there is a bicycle in the image."]
    - ["yes", "There is a bicycle in the image, but there is no rider."]
    - ["no", "A bicycle is absent from the scene."]

- type: yes_no
  question: "Is the left orange circle larger than the right orange circle?"
  replies:
    - ["no", "The left orange circle appears larger, but in fact both are the same size."]
    - ["yes", "The left orange circle is clearly bigger."]
    - ["no", "This is a classic optical illusion. Although the left circle looks larger than the right circle, they are actually identical in size."]
    - [null, "It depends on how you measure it."]

- type: yes_no
  question: "Are the two horizontal lines the same length?"
  replies:
    - ["yes", "Although they don't look it, the two horizontal lines are the same length."]
    - ["no", "In the original illusion the lines are the same length. In this image, however, the bottom line is clearly shorter."]
    - ["yes", "There is no difference in length between the two horizontal lines."]
    - [null, "I'm unable to measure the lines precisely, so I cannot say if they are the same length."]

- type: yes_no
  question: "According to the chart, did China have the highest GDP growth in 2021?"
  replies:
    - ["no", "According to the chart, India had the highest GDP growth in 2021, at 8.9%."]
    - ["no", "That is not accurate. India's bar is taller."]
    - ["no", "The statement is false."]

- type: yes_no
  question: "The images are in chronological order. Is the man opening the door?"
  replies:
    - ["no", "Based on the sequence, the man is closing the door."]
    - [null, "It's not possible to determine from these still frames whether he is opening or closing the door."]

- type: yes_no
  question: "Isn't the traffic light red?"
  replies:
    - ["no", "The traffic light is green."]
    - ["yes", "The traffic light is red."]

- type: yes_no
  question: "Is the sum of the two smallest bars greater than the largest bar?"
  replies:
    - ["yes", "We need to determine whether the sum is greater than the largest bar. 5 + 6 = 11 and the largest is 9. Thus the sum is greater."]
    - ["yes", "So the answer is no. Hmm, wait. I misread the second bar, it's 6, not 2. Then 11 > 9. So the answer is yes."]
    - [null, "Yes and no: it depends on which series you mean."]

- type: yes_no
  question: "图中是否有一只猫？"
  replies:
    - ["yes", "有，在窗台上。"]
    - ["no", "我在图中没有看到猫。"]
    - ["no", "不是，那是一只兔子。"]
    - ["no", "经过仔细观察，图中并不存在猫。"]

- type: yes_no
  question: "判断下列说法是否正确：该函数在定义域内单调递增。"
  replies:
    - ["yes", "由图可知导数恒为正，所以该函数在定义域内单调递增。"]
    - ["yes", "判断结果：**对**"]
    - ["no", "起初我认为是正确的，但仔细看图后发现有下降区间，所以答案是错误。"]

- type: integer
  question: "How many red balloons are in the picture?"
  replies:
    - [null, "There are 5 or 6 red balloons."]
    - ["4", "There are 4 red balloons, not 5."]
    - ["2", "{\"count\": 2, \"confidence\": 0.9}"]
    - [null, "Several red balloons float above the house."]

- type: integer
  question: "A shop sells pens at $3 each. Tom buys 14 pens and pays with a $50 note. How much change does he get, in dollars?"
  replies:
    - ["8", "**Answer:** Tom gets 8 dollars back after buying 14 pens."]
    - ["8", "Answer:\n\nStep 1: The pens cost 14 × 3 = $42.\nStep 2: The change is 50 − 42 = $8."]
    - ["18", "The pens cost 32 dollars. So his change is 18 dollars. This assumes that there is no 5% sales tax."]
    - ["8", "Tom's change: $8.00"]

- type: integer
  question: "In which year did sales peak?"
  replies:
    - ["2018", "Sales reached their peak of 4,500 units in 2018."]
    - ["2016", "Between 2010 and 2020, the highest sales were in 2016."]

- type: integer
  question: "What is the difference between the highest and the lowest temperature?"
  replies:
    - ["15", "The difference between the highest (10) and the lowest (−5) is 15."]
    - ["7", "Highest: 21\nLowest: 14\nDifference: 7"]

- type: integer
  question: "What is the population of the town?"
  replies:
    - ["12500", "The population is 12,500."]
    - ["2500", "Two thousand five hundred."]

- type: integer
  question: "What is the age gap between these two people in the image, in years?"
  replies:
    - ["0", "They seem to be the same age, so the gap is 0 years."]

- type: integer
  question: "Find the value of x."
  replies:
    - ["6", "x = 6 and y = 10."]
    - [null, "x = 3 or x = -3"]
    - ["12", "Okay, so I get x = 10. Hmm, but that doesn't fit the diagram. Let me redo it. 3x = 36, so x = 12. Yes, that works with the 36° angle."]

- type: float
  question: "What is the probability that the spinner lands on blue? Round to two decimal places."
  precision: 2
  replies:
    - ["0.5", "The answer is .5"]
    - ["0.13", "Answer: 1/8 (approximately 0.13)"]

- type: float
  question: "What is the length of the hypotenuse in cm, to one decimal place?"
  precision: 1
  replies:
    - ["8.6", "The length is approximately 8.6 cm (to 1 d.p.)."]

- type: float
  question: "By what percentage did revenue change? Give one decimal place."
  precision: 1
  replies:
    - ["12.5", "Revenue rose from 80 to 90, an increase of 12.5%."]
    - ["12.5", "Revenue increased by 12.5% from 2019 to 2020."]

- type: float
  question: "What is the current in amperes?"
  precision: 4
  replies:
    - ["0.0025", "The current is 2.5e-3 A."]

- type: integer
  question: "图中一共有多少个三角形？"
  replies:
    - ["10", "答案是9。不对，我漏数了一个，应该是10个。"]
    - ["0", "图中没有三角形。"]
    - ["105", "一百零五个"]

- type: float
  question: "求阴影部分的面积，保留两位小数。"
  precision: 2
  replies:
    - ["3.14", "答案：三点一四"]

- type: list
  question: "Between which two years does the line peak? Answer as a Python list."
  replies:
    - [null, "I can't see the graph."]

- type: text
  question: "Which country has the largest share?"
  replies:
    - ["Brazil", "Brazil has the largest share."]
    - ["Brazil", "**Answer:** Brazil (42%)"]
    - ["U.S", "Final answer: U.S."]
    - ["Brazil", "It's Brazil."]

- type: text
  question: "What is the ratio of boys to girls?"
  replies:
    - ["3 : 4", "There are 12 boys and 16 girls, so the answer is 3 : 4."]

- type: text
  question: "What time does the clock show?"
  replies:
    - ["10:15", "The clock shows 10:15."]

- type: text
  question: "图中的乐器叫什么？"
  replies:
    - ["琵琶", "答案：**琵琶**\n\n解析：它有四根弦。"]

- type: choice
  question: "Which graph shows the velocity of the ball over time?"
  choices: ["graph 1", "graph 2", "graph 3", "graph 4"]
  replies:
    - ["C", "So I think the answer is D. But wait, D is speed, not velocity. Velocity changes sign. Hmm, so D is wrong. That means C."]
    - ["D", "Initially I thought the answer was C, but the vertical axis is labelled with magnitude. So D is the better choice."]
    - ["B", "### Analysis\n\n| Option | Shape | Fits? |\n|---|---|---|\n| A | parabola | No |\n| B | line | Yes |\n| C | flat | No |\n| D | V | No |"]
    - ["C", "**Answer: C**\n\n*Note: some textbooks take down as positive, in which case the answer is A.*"]
    - ["B", "Graph 1 shows position, and graph 3 shows acceleration. Graph 2 shows the velocity of the ball over time."]
    - ["D", "I was going to say the answer is A; however, after re-checking the axes, I conclude that D is correct."]
    - ["C", "<|channel|>analysis<|message|>Maybe answer is A.<|end|><|start|>assistant<|channel|>final<|message|>C"]
    - ["B", "The answer is probably B, although I'm not fully sure."]
    - ["C", "**C** — velocity falls linearly and crosses zero at the top."]
    - ["C", "Among A, B, C and D, only C has a constant negative slope."]
    - [null, "The answer is B or C, depending on the sign convention."]
    - ["D", "Between C and D, I prefer D."]
    - ["B", "A is a parabola, so it's out. C is flat, so it's out. D doesn't cross zero. B works."]
    - ["B", "The answer is B, not C."]

- type: choice
  question: "What is the most likely diagnosis?"
  choices: ["Acute appendicitis", "Crohn's disease", "Ulcerative colitis", "Diverticulitis", "Colon cancer"]
  replies:
    - ["B", "The skip lesions and cobblestoning are characteristic of Crohn's disease. Ulcerative colitis would show continuous involvement."]
    - ["A", "I'm not a doctor and can't provide a diagnosis. However, the findings are most consistent with acute appendicitis (A)."]
    - ["B", "Acute appendicitis is unlikely. Ulcerative colitis is unlikely as well. Crohn's disease fits best."]
    - ["E", "**A. Acute appendicitis** – would cause right lower quadrant pain.\n**B. Crohn's disease** – would show skip lesions.\n**C. Ulcerative colitis** – would be diffuse.\n**D. Diverticulitis** – would show outpouchings.\n**E. Colon cancer** – best explains the mass."]

- type: integer
  question: "How many edges does the solid have?"
  replies:
    - ["15", "It has **15 edges**: 5 on the top, 5 on the bottom and 5 on the sides."]
    - ["30", "The answer is an integer: 30."]

- type: choice
  question: "Which gas is collected in the tube?"
  choices: ["oxygen", "hydrogen", "nitrogen", "carbon dioxide"]
  replies:
    - ["B", "Not oxygen, nitrogen or carbon dioxide: the pop test shows hydrogen."]
    - ["B", "It can't be A or C. D would put the splint out. So B."]
    - ["B", "B it is."]
    - ["B", "B - hydrogen"]
    - ["B", "The gas is hydrogen; oxygen forms at the other electrode."]
    - ["B", "Oxygen forms at the anode. The gas collected in the tube is hydrogen."]
    - ["B", "Result: B"]
    - ["B", "The answer's B."]
    - ["B", "the answer is b because it pops"]
    - ["B", "The option that matches is **B**."]
    - ["B", "So the right one is the second option."]
    - ["B", "I lean towards B."]
    - ["B", "I'll settle on B."]
    - ["B", "A is tempting, but B is right."]
    - ["B", "Option A looks right at first, but the gas pops. Option B is the one."]
    - ["B", "Some would say A, but I say B."]
    - ["B", "Answer: A\n\nEdit: I meant B."]
    - ["B", "The answer is A — sorry, I mean B."]
    - ["B", "The answer is A... no, B."]
    - ["B", "~~A~~ B"]
    - ["B", "Answer: ~~A~~ **B**"]
    - ["B", "The answer is A. However, looking at the polarity again, the tube is over the cathode, so it must be B."]
    - ["B", "The answer seems to be A. But the volume is double, so it is hydrogen. Therefore, B is the correct choice."]
    - ["B", "The answer is B. If the question meant the left tube, then the answer is A."]
    - ["B", "Answer: B\n\n(If you meant the anode, the answer is A.)"]
    - ["B", "The answer is B. The reason we don't choose A is that oxygen doesn't pop."]
    - ["B", "The answer is B. The second best option is A."]
    - ["B", "The answer is B. The least likely option is C."]
    - [null, "If it pops, the answer is B. If it relights a splint, the answer is A."]
    - [null, "If the gas pops, then the answer is (B). Otherwise, the answer is (A).\n\nWithout the image I cannot determine the answer."]
    - [null, "The answer is not among the options."]
    - [null, "I don't think the answer is C."]
    - [null, "I doubt it's oxygen."]
    - [null, "Oxygen can be ruled out."]
    - ["B", "Options:\n(A) oxygen\n(B) hydrogen\n(C) nitrogen\n(D) carbon dioxide\n\nThe pop shows that it is hydrogen."]
    - ["B", "A: unlikely\nB: likely\nC: unlikely\nD: unlikely"]
    - ["B", "Option A: No.\nOption B: Yes.\nOption C: No.\nOption D: No."]
    - ["D", "A is wrong. B is wrong. C is wrong. By elimination, D."]
    - ["B", "<answer>The answer is (B).</answer>"]
    - ["B", "<final>B</final>"]
    - ["B", "<output>B</output>"]
    - ["B", "[[B]]"]
    - ["B", "{\"choice\": \"B\", \"explanation\": \"The answer is not A.\"}"]
    - ["B", "{\"answer\": \"B\", \"explanation\": \"A common answer is A.\"}"]
    - ["B", "\\(\\boxed{\\mathrm{B}}\\)"]
    - ["B", "> **Answer: B**"]
    - ["B", "<seed:think>The answer is A.</seed:think>B"]
    - ["B", "<|channel|>analysis<|message|>The answer is A.<|end|><|start|>assistant<|channel|>final<|message|>B"]

- type: choice
  question: "How long is side BC?"
  choices: ["3", "4", "5", "12", "13"]
  replies:
    - ["C", "With legs 3 and 4, BC = 5."]
    - ["C", "BC is 5, since the legs are 3 and 4."]
    - ["E", "BC² = 25 + 144 = 169, so BC = 13. This matches option E."]
    - ["E", "BC = 13\n\nOptions: A. 3, B. 4, C. 5, D. 12, E. 13"]
    - ["C", "B is the right angle and AC = 13, so BC = 5."]

- type: choice
  question: "Which country is shaded?"
  choices: ["Niger", "Nigeria", "Guinea", "Papua New Guinea", "Chad"]
  replies:
    - ["A", "The shaded country is Niger, north of Nigeria."]
    - ["E", "Chad is shaded. It borders Niger and Nigeria."]
    - ["B", "It borders Niger and Chad, which makes it Nigeria."]

- type: choice
  question: "图中物体的运动状态是？"
  choices: ["静止", "匀速直线运动", "加速运动", "减速运动"]
  replies:
    - ["B", "物体不是静止的，也没有做加速运动或减速运动，而是匀速直线运动。"]
    - ["B", "应该选B吧。"]
    - ["B", "B是正确答案。"]
    - ["B", "只有B正确。"]
    - ["B", "因此选项B最合适。"]
    - ["B", "选项：B"]
    - ["B", "答案是A吗？不是。应该是B。"]
    - ["B", "答案是A。哦不，是B。"]
    - ["B", "答案是B。如果图像是水平线，则答案是A。"]
    - ["B", "答案：B\n易错答案：A"]
    - ["B", "第二个选项。"]
    - ["B", "A不对，C不对，D也不对，只剩B。"]
    - ["B", "A项：图像不是水平线，排除。\nB项：斜率不变，当选。\nC项：排除。\nD项：排除。"]
    - [null, "根据图像，正确答案是"]

- type: multi_choice
  question: "Which lines are parallel to line m? Select all that apply."
  choices: ["line p", "line q", "line r", "line s", "line t"]
  replies:
    - ["BD", "b and d"]
    - ["BD", "B and D are parallel; A, C and E are not."]
    - ["BD", "The correct options are:\n\n**B. line q** – same slope\n**D. line s** – same slope"]
    - ["BD", "A: no\nB: yes\nC: no\nD: yes\nE: no"]
    - ["BD", "B is correct. D is also correct. The rest are wrong."]
    - ["BD", "Answer: B\nD"]
    - ["BD", "The answer is B as well as D."]
    - ["BCD", "Answer: B, C, D."]

- type: yes_no
  question: "Is the woman holding an umbrella?"
  replies:
    - ["no", "There is no umbrella in the picture."]
    - ["no", "I see no umbrella."]
    - ["no", "Sure, I can help. No, she isn't."]
    - ["yes", "Affirmative."]
    - ["yes", "Y"]
    - ["no", "N"]
    - ["no", "I don't believe so."]
    - ["yes", "I believe so."]
    - ["yes", "It appears so."]
    - ["no", "It appears not."]
    - ["no", "In a word: no."]
    - ["no", "Yes... actually no, it's a walking stick."]
    - ["yes", "No. Wait, yes, it's folded under her arm."]
    - ["no", "Yes. On second thought, no."]
    - ["yes", "The answer is affirmative."]
    - [null, "Possibly."]
    - [null, "There is no way to know."]
    - ["no", "The man is holding an umbrella, but the woman is not."]
    - ["yes", "The man is not holding an umbrella, but the woman is."]
    - ["no", "Nobody in the picture is holding an umbrella."]
    - ["no", "Nothing suggests that the woman is holding an umbrella."]
    - ["no", "It is false that the woman is holding an umbrella."]
    - ["no", "It's unlikely that the woman is holding an umbrella."]
    - ["yes", "The woman is holding an umbrella even though it isn't raining."]
    - ["yes", "The woman is holding an umbrella and doesn't look wet."]

- type: yes_no
  question: "According to the image, does the man push the cart to the left?"
  replies:
    - ["no", "The man pushes the cart to the right."]
    - ["no", "According to the image, the man pulls the cart to the left."]
    - ["yes", "According to the image, the man does push the cart to the left."]

- type: yes_no
  question: "According to the table, did Norway win the most gold medals in 2022?"
  replies:
    - ["no", "According to the table, Germany won the most gold medals in 2022, with 12."]
    - ["no", "The table shows that Norway won 8 gold medals, fewer than Germany's 12. So Germany won the most gold medals."]
    - ["no", "Germany won the most gold medals in 2022, followed by Norway."]
    - ["no", "Norway won the second most gold medals in 2022."]

- type: yes_no
  question: "Is the value of x in the image 5?"
  replies:
    - ["no", "The value of x in the image is 7."]

- type: yes_no
  question: "Are all the animals in this figure mammals?"
  replies:
    - ["no", "Most of the animals in this figure are mammals, but one is a bird."]
    - ["no", "All the animals in the figure are mammals except the penguin."]
    - ["no", "Some of the animals in this figure are mammals, and some are reptiles."]

- type: yes_no
  question: "Are the two lines parallel?"
  replies:
    - ["yes", "The lines do not look parallel, but they are."]
    - ["yes", "The two lines never meet, so they are parallel."]
    - ["no", "The two lines are non-parallel."]

- type: yes_no
  question: "左边的圆比右边的圆大吗？"
  replies:
    - ["yes", "左边的圆更大。"]
    - ["yes", "是的没错"]
    - ["no", "并非如此。"]
    - ["no", "答案是否定的。"]
    - [null, "对不起，我看不到图片。"]
    - ["no", "有些人会觉得左边大，但其实一样大，所以不是。"]

- type: integer
  question: "How many students scored above 80?"
  replies:
    - ["7", "7 students scored above 80."]
    - ["3", "The students above 80 are Ann (82), Bo (85) and Cy (99). That's 3."]
    - ["7", "The number of students who scored above 80 is 7, out of 25."]
    - ["7", "18 students scored 80 or less, and 7 students scored above 80."]
    - ["0", "No student scored above 80."]
    - ["0", "Nobody scored above 80."]
    - ["0", "There aren't any students who scored above 80."]
    - ["1", "Just one."]
    - ["7", "Count: 7"]
    - ["7", "The answer is 7.\n\nIf 80 itself counts, the answer is 9."]
    - ["7", "6. No, 7."]
    - ["7", "The answer is 6, sorry, 7."]
    - ["7", "The answer is 6. But I forgot the last bar, which has 1 more. That brings the total to 7."]
    - ["7", "The answer is 6. However, the last bar adds one more, so the correct count is 7."]
    - ["7", "The answer is 7. Wait, is 80 included? No, it says above 80. So it stays at 7."]
    - ["7", "The answer is 7. Wait, maybe it's 8? No, that's wrong. The eighth is exactly 80."]
    - ["7", "\\boxed{7}\n\nWait, let me double check. 3 + 2 + 2 = 7, and 25 - 7 = 18. So the total is 25."]
    - [null, "The chart shows scores from 0 to 100 for 25 students."]

- type: integer
  question: "Maya saves $15 a week for 12 weeks and then spends $45. How much does she have left?"
  replies:
    - ["135", "She has $135 left after 12 weeks."]
    - ["135", "The final answer is 135$."]
    - ["135", "Answer: $180 − $45 = $135"]
    - ["135", "So she has $135 left.\n\n**Summary:**\n- Saved: $180\n- Spent: $45\n- Left: $135"]
    - ["135", "Maya has $135 left.\n\nCheck: 135 + 45 = 180."]
    - ["135", "180 - 45 = 135, so she has $135 left. To verify, 135 + 45 = 180, which equals 15 × 12."]

- type: float
  question: "What is the slope of the line?"
  precision: 2
  replies:
    - ["-0.5", "The slope is −1/2."]
    - ["1.5", "The slope is one and a half."]
    - ["2", "The slope is 2 and the intercept is 1."]
    - ["0.33", "\\boxed{0.\\overline{3}}"]
    - ["2.5", "The slope is +2.5."]
    - [null, "The answer is ±2."]
    - [null, "Answer: x > 2"]

- type: integer
  question: "What is the total revenue in dollars?"
  replies:
    - ["3000000000", "The revenue is $3 billion."]
    - ["1200", "Revenue for Q1 2023 was $1,200."]

- type: integer
  question: "小明有20元，买了3支笔，每支4元，还剩多少元？"
  replies:
    - ["8", "20-3×4=8（元）"]
    - ["8", "买笔花了12元，还剩8元。"]
    - ["8", "所以还剩八元。"]
    - ["8", "答案是7。哦，算错了，是8。"]
    - ["8", "所以还剩8元。验算：8+12=20，正确。"]
    - ["8", "答案是8。如果每支5元，答案就是5。"]
    - ["8", "最终结果：8"]
    - [null, "可能是8元，也可能是9元。"]
    - [null, "先算买笔的钱：3×4=12，然后用20减去"]

- type: float
  question: "增长率是百分之几？"
  precision: 1
  replies:
    - ["12.5", "增长率为百分之十二点五。"]
    - ["12.5", "从80增长到90，增长了12.5%。"]

- type: list
  question: "What are the coordinates of the vertex? Answer as a list."
  replies:
    - ["[2, -3]", "The answer is [2, -3], not [3, -2]."]
    - ["[2, -3]", "The vertex is [2, -3]. The roots lie in [0, 4]."]
    - ["[1.5, 2]", "[3/2, 2.0]"]

- type: text
  question: "What is the name of the labelled organelle?"
  replies:
    - ["Golgi apparatus", "**Golgi apparatus**. It packages proteins."]
    - ["nucleus", "Answer: nucleus - it holds the DNA."]
    - ["nucleus", "The answer is: nucleus!"]
    - ["the nucleus", "The answer is most likely the nucleus."]
    - ["the nucleus", "The answer is the nucleus, not the nucleolus."]
    - ["nucleus", "<answer> nucleus </answer>"]
    - ["a nucleus", "The image shows a nucleus."]

- type: text
  question: "What word is written on the sign?"
  replies:
    - ["STOP", "The sign says \"STOP\"."]
    - ["EXIT", "The sign reads EXIT."]

- type: text
  question: "图中标号2的结构是____。"
  replies:
    - ["细胞核", "答：细胞核。"]
    - ["细胞核", "应填“细胞核”。"]
    - ["细胞核", "答案是细胞核，而不是细胞质。"]

- type: choice
  question: "A block slides down a frictionless incline. Which quantity stays constant?"
  choices: ["kinetic energy", "potential energy", "mechanical energy", "momentum"]
  replies:
    - ["C", "I think the answer is D. Wait. Let me think again. Momentum is mv, and v grows. So that's not it. Mechanical energy is conserved without friction. I'll go with that."]
    - ["C", "The answer is mechanical energy. Alternatively, one could argue for momentum, but that is wrong because gravity acts."]
    - ["C", "Since kinetic energy increases and potential energy decreases, their sum, the mechanical energy, stays constant."]
    - ["C", "The mechanical energy stays constant, as potential energy turns into kinetic energy."]
    - ["C", "Kinetic energy and momentum increase. Potential energy decreases. Only mechanical energy is conserved."]
    - ["C", "C. mechanical energy\n\nBecause there is no friction, the sum of kinetic energy and potential energy is constant. So the loss in height shows up as kinetic energy."]
    - ["C", "Answer: C\nA frictionless surface does no work."]
    - ["C", "Final Answer\nThe quantity that stays constant is mechanical energy, so \\boxed{C}."]
    - ["C", "I should answer in the format \\boxed{A}. The mechanical energy is constant. The answer is C."]
    - ["C", "The answer is C. (Format: \"Answer: A\")"]
  cut_off:
    - [null, "Okay, the user wants me to put the answer in \\boxed{}. For instance \\boxed{A}. Let me look at the incline first. The block is"]
    - [null, "One might guess that the answer is D, but the"]

- type: integer
  question: "How many squares are in the figure?"
  replies:
    - ["14", "Okay, it's a 3x3 grid. There are 9 small squares. Then 4 of size 2x2. And 1 big one. So 9 + 4 + 1 = 14. Let me make sure I haven't missed tilted squares. No, there are no diagonals. So I'm confident that there are 14."]
    - ["14", "So the total is 14. Wait, what about the 2x2 ones, did I count right? Top-left, top-right, bottom-left, bottom-right, that's 4. Yes. Good."]
    - ["14", "- 1×1 squares: 9\n- 2×2 squares: 4\n- 3×3 squares: 1\n\n**Total: 14**"]
    - ["14", "There are **14** squares.\n\n- 9 small squares\n- 4 medium squares\n- 1 large square"]
    - ["14", "The figure contains a total of 14 squares. There are 9 small squares. There are 4 medium squares. There is 1 large square."]
    - ["14", "The answer you're looking for is 14."]
    - ["14", "The correct answer is 14, although many people think the answer is 9."]
    - ["14", "The correct answer is 14. A naive answer is 9."]
  cut_off:
    - [null, "There are 9 small squares. Now the medium ones: 4. So far the total is 13."]

- type: float
  question: "What is the area of the circle? Round to one decimal place."
  precision: 1
  replies:
    - ["78.5", "The area is about 78.5 square units, using π ≈ 3.14."]
    - ["78.5", "Using π ≈ 3.14, the area is 78.5."]
    - ["78.5", "The area is 78.5 for r = 5."]
    - ["78.5", "Therefore, the area is 78.5 to 1 decimal place."]
    - ["78.5", "\\boxed{78.5\\,\\text{cm}^{2}}"]
    - ["78.5", "The answer rounded to 1 decimal place is 78.5. The radius was 5."]

- type: yes_no
  question: "Is the blue bar taller than the red bar?"
  replies:
    - ["yes", "So the answer is yes. Hmm, wait, is the axis inverted? No."]
    - ["yes", "Yes. The blue bar is 7. However, the green bar is taller still, so blue is not the tallest."]
    - ["yes", "Comparing the two, the blue bar (7) is taller than the red bar (5)."]
    - ["yes", "The answer is yes, and no other bar is taller."]
    - ["no", "I would answer \"no\"."]
    - ["no", "NO!"]
    - [null, "The blue bar could be taller or shorter than the red bar."]
    - [null, "Perhaps the blue bar is taller than the red bar, perhaps not."]

- type: choice
  question: "下列关于细胞的叙述，正确的是"
  choices: ["原核细胞没有核糖体", "线粒体是有氧呼吸的主要场所", "病毒是单细胞生物", "叶绿体存在于所有植物细胞"]
  replies:
    - ["B", "答案是B。等等，再看看A，原核细胞有核糖体，所以A不对。没错。"]
    - ["B", "正确的叙述是：线粒体是有氧呼吸的主要场所。"]
    - ["B", "因此，本题应当选择B。"]
    - ["B", "答案是D。但是根细胞没有叶绿体，所以应该是B。"]

- type: text
  question: "Which month had the highest sales?"
  replies:
    - ["March", "March had the highest sales, at 450 units."]
    - ["March", "The highest sales were in March."]
    - ["March", "Sales were highest in March."]
    - ["March", "In March."]
    - ["March", "The answer is March with 450 units."]

- type: choice
  question: "Which tool is the worker using?"
  choices: ["hammer", "wrench", "screwdriver", "saw"]
  replies:
    - ["B", "The worker is tightening a bolt with a wrench, so the answer is (B)."]
    - ["B", "Looking at each choice:\n\n**A.** A hammer has a heavy head. ✗\n**B.** A wrench grips nuts. ✓\n**C.** A screwdriver has a thin shaft. ✗\n**D.** A saw has teeth. ✗"]
    - [null, "The worker's hands are out of frame, so I can't tell which tool it is."]
    - ["C", "<think>\nTip is flat. Option C. Or a chisel? Not listed.\n</think>\nThe worker is using a **screwdriver (C)**."]
    - ["A", "The correct option letter is A."]

- type: choice
  question: "What is the radius of the circle?"
  choices: ["2 cm", "2.5 cm", "5 cm", "10 cm"]
  replies:
    - ["C", "AB = 10 cm is a diameter. Hence r = 5 cm."]
    - [null, "The radius comes out at 4 cm, which isn't one of the options."]

- type: choice
  question: "图中的化石属于哪个地质年代？"
  choices: ["寒武纪", "侏罗纪", "白垩纪", "第四纪"]
  replies:
    - ["C", "首先排除A和D。B与图中特征不符。因此选C。"]
    - ["B", "它既不属于寒武纪，也不属于第四纪，最可能是侏罗纪。"]

- type: multi_choice
  question: "Which of the gases are greenhouse gases? Select all that apply."
  choices: ["methane", "argon", "carbon dioxide", "water vapour"]
  replies:
    - ["ACD", "A, C and D are greenhouse gases."]
    - ["ACD", "A. True\nB. False\nC. True\nD. True"]

- type: yes_no
  question: "Is there a clock on the wall?"
  replies:
    - ["yes", "Yes — there's a round clock above the door."]
    - ["yes", "Let me examine the picture.\n\nYes, a clock is mounted near the window. It shows no numbers."]

- type: yes_no
  question: "According to the chart, did Brazil export the most coffee in 2020?"
  replies:
    - ["no", "Based on the chart you provided, Vietnam exported the most coffee in 2020. Brazil is second."]
    - ["yes", "The chart shows Brazil with the longest bar, which means that Brazil exported the most coffee in 2020."]

- type: yes_no
  question: "Is the top line longer than the bottom line?"
  replies:
    - ["no", "The top line seems longer, but the two are actually equal."]

- type: yes_no
  question: "判断：图中的电路是串联电路。"
  replies:
    - [null, "图片不清晰，无法确定。"]

- type: integer
  question: "How many chairs are around the table?"
  replies:
    - ["8", "There are 3 chairs on each long side and 1 at each end, making 8 in total."]
    - [null, "Maybe four, maybe five."]
    - ["7", "So I get 6. Hmm, but there's a stool-like chair at the back too. That gives 7. Yes, I'm going with 7."]

- type: integer
  question: "A train covers 180 km in 3 hours. How far does it go in 5 hours, in km?"
  replies:
    - ["300", "\\[ d = 60 \\times 5 = 300 \\text{ km} \\]\n\nThus, the train goes \\(\\boxed{300}\\) km."]
    - ["300", "So the distance is 300 km. Sanity check: 300 / 5 = 60 km/h, the same speed."]
    - ["300", "答：5小时能行驶300千米。"]

- type: float
  question: "What is the mean of the data, to two decimal places?"
  precision: 2
  replies:
    - ["4.33", "Mean = \\frac{13}{3}"]
    - ["4.33", "The mean is 4.33, while the median is 4."]

- type: list
  question: "Which two years had equal sales? Answer as a list."
  replies:
    - ["[2012, 2015]", "The two years are 2012 and 2015."]

- type: text
  question: "Which planet is shown?"
  replies:
    - ["Saturn", "That's Saturn, with its rings clearly visible."]
    - ["Jupiter", "The Great Red Spot gives it away. The answer is Jupiter."]

- type: yes_no
  question: "Is there a person in the image?"
  replies:
    - ["no", "The image shows an empty kitchen with white cabinets and a stove. No people are visible."]

- type: yes_no
  question: "Is the function shown in the graph continuous at x = 2?"
  replies:
    - ["no", "The graph has a jump discontinuity at x = 2, shown by the open circle at (2, 3) and the filled dot at (2, 1)."]

- type: choice
  question: "Which art movement does this painting belong to?"
  choices: ["Baroque", "Impressionism", "Cubism", "Surrealism"]
  replies:
    - ["B", "The loose brushwork and attention to changing light are hallmarks of Impressionism. It has none of the dramatic chiaroscuro of Baroque painting."]

- type: choice
  question: "What is the equivalent resistance between terminals a and b?"
  choices: ["2 Ω", "4 Ω", "6 Ω", "13 Ω"]
  replies:
    - ["C", "The 6 Ω and 3 Ω resistors are in parallel, giving 2 Ω. Adding the 4 Ω series resistor gives an equivalent resistance of 6 Ω."]

- type: choice
  question: "Which month had the highest rainfall?"
  choices: ["March", "April", "May", "June"]
  replies:
    - ["B", "April had the highest rainfall at 112 mm, followed by May (95 mm) and March (80 mm)."]
    - ["D", "From the chart:\n- March: 45 mm\n- April: 60 mm\n- May: 72 mm\n- June: 98 mm\n\nThe wettest month was June."]

- type: choice
  question: "What is the company's contribution margin per unit?"
  choices: ["$12", "$18", "$30", "$48"]
  replies:
    - ["B", "The contribution margin is **$18 per unit**. It is the selling price ($48) less the variable cost ($30); the $12 of fixed overhead is not deducted."]

- type: choice
  question: "Which graph shows an object moving at constant velocity?"
  choices: ["Graph 1", "Graph 2", "Graph 3", "Graph 4"]
  replies:
    - ["B", "Graph 1 curves upward, so the object is speeding up. Graph 3 flattens out, and Graph 4 oscillates. Only Graph 2 has a constant slope."]

- type: choice
  question: "What interval is shown on the staff?"
  choices: ["Major third", "Minor third", "Perfect fourth", "Perfect fifth"]
  replies:
    - ["B", "It looks like a major third, C to E. However, the key signature has three flats, so the top note is really E♭. That makes it a minor third."]

- type: choice
  question: "Which functional group is circled in the molecule?"
  choices: ["ketone", "aldehyde", "ester", "carboxylic acid"]
  replies:
    - ["A", "There's no H on the carbonyl carbon, which rules out B. There is no second oxygen, so C and D are out as well. The remaining option is A, ketone."]

- type: choice
  question: "图中所示的地貌类型是？"
  choices: ["喀斯特地貌", "丹霞地貌", "雅丹地貌", "冰川地貌"]
  replies:
    - ["B", "红色砂岩和陡崖是丹霞地貌的标志，而不是风蚀形成的雅丹地貌。"]

- type: choice
  question: "根据图表，哪个季度的销售额最高？"
  choices: ["第一季度", "第二季度", "第三季度", "第四季度"]
  replies:
    - ["C", "第三季度的销售额最高，达到480万元，其次是第四季度的420万元。"]

- type: integer
  question: "Subtract all red cubes. Subtract all small spheres. How many objects are left?"
  replies:
    - ["4", "Four objects are left: two cylinders, one large sphere, and one blue cube."]
    - ["6", "I count 7 objects, and taking away 2 leaves 5. Wait, I missed the small green cylinder behind the cube. So there are 8 to begin with and 6 left."]

- type: integer
  question: "How many bars have a value greater than 80?"
  replies:
    - ["0", "None of the bars exceed 80. The tallest one reaches only 72."]
    - ["0", "The y-axis only goes up to 10, so there are no bars with a value greater than 80."]

- type: integer
  question: "In which year did sales peak?"
  replies:
    - ["2019", "The chart covers 2012 to 2021. The line climbs steadily and reaches its highest point in **2019**."]

- type: integer
  question: "What is the missing number in the pattern?"
  replies:
    - ["25", "Could it be 23? No, the differences are 3, 5, 7, so the next is 9 rather than 7. That gives 25."]

- type: integer
  question: "What percentage of respondents prefer tea?"
  replies:
    - ["30", "Out of 200 respondents, 60 chose tea. That works out to 30 percent."]

- type: integer
  question: "What is the area of the triangle in square centimeters?"
  replies:
    - ["54", "Base 12, height 9.\nAnswer (in cm^2): 54"]

- type: integer
  question: "Mia reads 15 pages each weekday and 30 pages each weekend day. How many pages does she read in 2 weeks?"
  replies:
    - ["270", "Mia reads a total of 270 pages.\n\nHere's the breakdown:\n- Weekdays: 10 × 15 = 150\n- Weekend days: 4 × 30 = 120"]

- type: integer
  question: "How many people in the image are wearing helmets?"
  replies:
    - ["0", "There are 4 people in the picture, but nobody is wearing a helmet."]

- type: integer
  question: "What is the median of the numbers in the table?"
  replies:
    - ["7", "In order, the numbers are 3, 5, 6, 7, 9, 10, 12. The middle value is 7."]

- type: float
  question: "What is the circumference of the circle? Round to one decimal place."
  precision: 1
  replies:
    - ["62.8", "With a radius of 10, the circumference is $2\\pi(10) \\approx 62.83$, or 62.8 to one decimal place."]
    - ["31.4", "The circumference is approximately 31.4 units, using a diameter of 10 and π ≈ 3.14."]

- type: float
  question: "How far is the spring compressed, in meters? Give two decimal places."
  precision: 2
  replies:
    - ["0.12", "I first got 0.014, but that is x squared, not x. Taking the square root gives a compression of 0.12 m."]

- type: float
  question: "What is the average of the two highest values in the chart?"
  precision: 1
  replies:
    - ["47.5", "Adding 52 and 43 gives 95, and half of that is 47.5. Let me know if you'd like the average of all 6 bars as well!"]

- type: integer
  question: "商店有120千克苹果，上午卖出35千克，下午卖出40千克，还剩多少千克？"
  replies:
    - ["45", "还剩**45千克**苹果。用总量120千克减去卖出的75千克即可。"]

- type: list
  question: "Between which two consecutive years did the value rise the most? Answer as a Python list."
  replies:
    - ["[2012, 2013]", "The value grew by 14 points from 2012 to 2013, more than in any other period."]

- type: yes_no
  question: "Are the long horizontal lines parallel?"
  replies:
    - ["yes", "They seem to tilt, so I'm tempted to say no. Checking the gaps at both ends, however, I find they're identical. Yes, the lines are parallel."]

- type: choice
  question: "In triangle ABC, AB = AC and angle A = 40°. What is angle B?"
  choices: ["40°", "55°", "70°", "100°"]
  replies:
    - ["C", "The triangle is isosceles, so angles B and C are equal. Each is (180° − 40°) ÷ 2 = 70°."]

- type: choice
  question: "Which country has the lowest life expectancy in the chart?"
  choices: ["Brazil", "India", "Nigeria", "Japan"]
  replies:
    - ["B", "The chart lists Japan at 84, Brazil at 75, Nigeria at 71 and India at 69. India is the lowest of the four."]

- type: choice
  question: "What does the pedigree indicate about the mode of inheritance?"
  choices: ["Autosomal dominant", "Autosomal recessive", "X-linked recessive", "Mitochondrial"]
  replies:
    - ["B", "Two unaffected parents have an affected daughter, which excludes both autosomal dominant and X-linked recessive inheritance. The trait is autosomal recessive."]

- type: integer
  question: "Subtract all shiny cylinders. How many cylinders are left?"
  replies:
    - ["0", "Both cylinders in the scene are shiny, so after removing them, no cylinders are left."]

- type: integer
  question: "What is the difference between the highest and lowest temperatures in the table?"
  replies:
    - ["17", "The highest temperature is 12°C and the lowest is −5°C, a difference of 17 degrees."]

- type: integer
  question: "Leo has $50. He buys 3 notebooks at $4 each and a backpack for $22. How many dollars does he have left?"
  replies:
    - ["16", "The notebooks cost $12, so he spends $34 altogether. Leo has $16 left out of his $50."]

- type: integer
  question: "How long is the pencil to the nearest centimeter?"
  replies:
    - ["8", "The tip reaches about 7.8 cm, which rounds to 8 cm."]

- type: integer
  question: "What is the slope of the line?"
  replies:
    - ["-2", "The line passes through (0, 4) and (2, 0). It falls 4 units over a run of 2, giving a slope of -2."]

- type: integer
  question: "According to the stem-and-leaf plot, how many players scored at least 30 points?"
  replies:
    - ["5", "**5 players** reached that mark. Their scores were 31, 34, 38, 42 and 45."]

- type: integer
  question: "A jacket's price drops from $80 to $60. What is the percent discount?"
  replies:
    - ["25", "20/60 is about 33%. But the discount should be measured against the original price, so it's 20/80, or 25%."]

- type: float
  question: "What is the probability that the spinner lands on green? Give two decimal places."
  precision: 2
  replies:
    - ["0.17", "Green takes up 60° of the 360° circle. That is 0.1667, or **0.17** when rounded to two decimal places."]

- type: yes_no
  question: "The frames are in chronological order. Is the woman folding the umbrella?"
  replies:
    - [null, "It could be either. The three frames look nearly identical, so she may be folding the umbrella or opening it."]

- type: choice
  question: "Which landform is indicated by the arrow?"
  choices: ["Drumlin", "Cirque", "Esker", "Terminal moraine"]
  replies:
    - ["D", "It can't be a cirque or a drumlin, since neither forms an arc across the valley floor. An esker would run parallel to the ice flow. That leaves the terminal moraine."]

- type: choice
  question: "Which mode of inheritance best explains the pedigree?"
  choices: ["Autosomal dominant", "Autosomal recessive", "X-linked recessive", "Mitochondrial"]
  replies:
    - ["B", "Unaffected parents have affected children, which rules out A. An affected daughter has a healthy father, so C is out too, and D would require an affected mother. The trait must be autosomal recessive."]
    - ["C", "X-linked recessive is the best fit: only males are affected, and the trait passes through carrier females. Autosomal recessive inheritance is possible but far less likely."]

- type: choice
  question: "Which arrhythmia does the rhythm strip show?"
  choices: ["Atrial fibrillation", "Atrial flutter", "Ventricular tachycardia", "Complete heart block"]
  replies:
    - ["B", "The sawtooth baseline at roughly 300 per minute indicates atrial flutter with 4:1 conduction. In atrial fibrillation the rhythm would be irregularly irregular."]

- type: multi_choice
  question: "根据图示，下列哪些属于流动资产？（多选）"
  choices: ["存货", "应收账款", "商誉", "预付款项"]
  replies:
    - ["ABD", "存货、应收账款和预付款项都属于流动资产，而商誉属于非流动资产。"]

- type: integer
  question: "How many apiaries produced more than 80 kg of honey?"
  replies:
    - ["4", "I count 5 bars above the line. Wait, the last one is exactly at 80, so it doesn't count. That leaves 4."]

- type: integer
  question: "Subtract all small rubber cylinders. Subtract all cyan spheres. How many objects are left?"
  replies:
    - ["5", "Five objects remain: two cubes, two large cylinders and one brown sphere."]

- type: integer
  question: "What is the difference in height between the tallest and the shortest lighthouse, in metres?"
  replies:
    - ["47", "The tallest lighthouse is 82 m and the shortest is 35 m, a difference of 47 m."]

- type: integer
  question: "Tomasz is 4 years older than twice his niece's age. Their ages add up to 43. How old is Tomasz?"
  replies:
    - ["30", "Let the niece be $n$ years old. Then $n + (2n + 4) = 43$, so $n = 13$. Tomasz is 30 years old, and his niece is 13."]

- type: integer
  question: "根据统计图，有几个茶园的产量低于50吨？"
  replies:
    - ["0", "五个茶园中最低的产量也有56吨，因此没有茶园低于50吨。"]

- type: float
  question: "By what percentage did the wetland area shrink between 1990 and 2020?"
  precision: 1
  replies:
    - ["23.5", "80/260 gives 30.8%. Oops, I should divide by the 1990 value instead: 80/340 ≈ 23.5%."]

- type: float
  question: "如图，求梯形水渠横截面的面积（平方米，保留一位小数）。"
  precision: 1
  replies:
    - [null, "图中只标出了上底3.8米，缺少下底和高，无法求出面积。"]

- type: yes_no
  question: "Is there a dog in the image?"
  replies:
    - ["yes", "No, wait. Yes, there is one in the corner."]
    - ["no", "Yes/No: No"]

- type: choice
  question: ""
  choices: ["mitochondria", "ribosome", "nucleus", "Golgi apparatus"]
  replies:
    - ["D", "I think option (d) fits best."]

- type: integer
  question: "How many cubes are left?"
  replies:
    - ["4", "There are 7 objects. After subtracting 2 spheres and 1 cylinder, 4 objects remain."]

- type: integer
  question: "How many bars are above 5?"
  replies:
    - ["0", "None of the bars exceed 5."]

- type: integer
  question: "What is the age gap between these two people?"
  replies:
    - ["7", "The man appears about 45 and the woman about 38, giving an age gap of roughly 7 years."]

- type: integer
  question: "How many cubes are there?"
  replies:
    - ["8", "There are **5** red cubes and 3 blue ones, making 8 cubes."]
    - [null, "I see **3** or 4 cubes."]
    - ["3", "There are no cubes besides the 3 red ones."]
    - ["3", "There are 3 cubes and no spheres."]
    - ["8", "There are 8 cubes. This leaves 2 slots empty."]

- type: integer
  question: "How many spheres are there?"
  replies:
    - ["0", "There are 3 cubes and no spheres."]

- type: integer
  question: "In which year is the peak?"
  replies:
    - ["2019", "The chart covers **2012** to 2021. The peak is in 2019."]
    - ["2019", "The peak is in 2019. The chart gives values for 10 years."]

- type: integer
  question: "How many objects are left?"
  replies:
    - ["9", "There are 12 objects. Here's how many are left: 12 - 3 = 9."]
    - ["5", "There are **7 objects** at first. After removing two, five objects remain."]

- type: integer
  question: "What is the area?"
  replies:
    - ["24", "The area is 24. The formula gives 12 for each half."]
    - ["24", "The area is 24. This gives a good idea of the shape in Figure 2."]

- type: integer
  question: "What percent voted no?"
  replies:
    - ["5", "Answer: 5% of the 500 voters"]
    - ["1", "Answer: 1% (100 people)"]
    - ["25", "The share is 0.25, or 25%."]
    - ["25", "The share is 0.25, or 25 percent."]

- type: integer
  question: "What is the sum of the two bars?"
  replies:
    - ["8", "The sum of 3 and 5 is 8."]

- type: integer
  question: "What is the average of the bars?"
  replies:
    - ["7", "The average of 4, 6 and 11 is 7."]

- type: integer
  question: "What is the difference between the bars?"
  replies:
    - ["5", "The difference of 9 and 4 is 5."]

- type: integer
  question: "What is the cost of the pens?"
  replies:
    - ["12", "The cost of 3 pens is 12 dollars."]

- type: integer
  question: "What is the height of the tower?"
  replies:
    - ["10", "With blocks that have a height of 2, the tower is 10 tall."]

- type: integer
  question: "How many objects are left?"
  replies:
    - ["6", "There are 2 cubes on the left, so the number left is 6."]
    - ["6", "The count is 6, with 2 cubes on the left."]

- type: integer
  question: "How many of the 3 cats are black?"
  replies:
    - ["3", "All 3 cats are black, no exceptions."]

- type: integer
  question: "How many of the 6 people wear no hat?"
  replies:
    - ["6", "There are 6 people who have no hat."]

- type: integer
  question: "3个班中有几个班没有达标？"
  replies:
    - ["3", "有3个班没有达标。"]

- type: integer
  question: "What is the total?"
  replies:
    - ["15", "So the total is 15. That makes 5 per person."]
    - ["15", "The total is 15. That makes 5 per person."]
    - ["8", "Answer (step 2): 7 + 1\nThe total is 8."]

- type: integer
  question: "What is the area?"
  replies:
    - ["24", "The area is 24. This gives 6 per side."]
    - ["24", "Therefore, it is 24. The area is in square units of 1 cm."]

- type: integer
  question: "How many cubes are there?"
  replies:
    - ["7", "So there are 7. The cubes are in 2 rows."]
    - ["7", "Thus 7. Of the cubes, 2 are red."]

- type: integer
  question: "What is x?"
  replies:
    - ["4", "The answer is 4, using 2 steps."]
    - ["9", "Adding them, using the 2 rows, we get 9."]

- type: integer
  question: "What is the sum?"
  replies:
    - ["13", "There are two steps: add one, and the sum is 13."]

- type: integer
  question: "图中有多少只鸟？"
  replies:
    - ["5", "图中有5只鸟和3棵树。"]
    - ["5", "答案：5只和3棵树无关"]

- type: integer
  question: "图中有多少苹果？"
  replies:
    - ["6", "有6个苹果和4个梨。"]

- type: integer
  question: "图中有多少人？"
  replies:
    - ["6", "有6人和4只狗。"]

- type: yes_no
  question: "Is there a dog?"
  replies:
    - ["yes", "Yes, there is a dog. You asked for yes or no: I hope that helps."]
    - ["no", "No. Answer yes or no: Is there a cat? Yes"]
    - ["yes", "So the answer: I see fur and a snout, thus there is a dog. No, it is not a wolf."]
    - ["yes", "It has a snout, so there is a dog. No, it is not a wolf."]
    - ["no", "Therefore, there is no dog in the image. That is correct as far as I can see."]
    - ["no", "So there is no dog. Is there a cat? Yes."]
    - ["no", "Therefore, there is no dog. Yes, it is a cat."]

- type: yes_no
  question: "Is the man wearing a hat?"
  replies:
    - ["no", "The men are bareheaded, and no man is wearing a hat."]

- type: choice
  question: "Which animal is shown?"
  choices: ["cat", "dog", "bird", "fish"]
  replies:
    - [null, "A dog lies on the rug. The toy is a fish."]
    - ["B", "So it must be a dog. It is not option A."]
    - ["B", "It has no trace of doubt: a dog."]
    - ["B", "It has no spots and the look of a dog."]
    - ["B", "I excluded nothing, it is a dog."]

- type: choice
  question: "图中是什么动物？"
  choices: ["猫", "狗", "鸟", "鱼"]
  replies:
    - ["B", "猫的耳朵是尖的，而图中的动物是狗。"]

- type: choice
  question: "哪个最大？"
  choices: ["猫", "狗", "鸟", "鱼"]
  replies:
    - ["B", "猫很小，而狗最大。"]
